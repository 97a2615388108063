"""Checks the torch engine on a device, then times it beside `sopro` 2.2.0. It needs no network and no data."""

import argparse
import os
import sys
import tempfile
import warnings
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import alento
from alento.engines.tokens import Draw, Vocabulary
from alento.engines.torch.graphs import CudaGraphs
from alento.engines.torch.tokens import TorchTokens
from alento.nn.sampling import Sampler
from benchmarks.harness import Contender, medians, print_comparison, print_table
from benchmarks.sopro import SECONDS, SENTENCE, write_inputs
from benchmarks.vieneu import PHONEMES
from tests.measures import snr, spectral_distance
from tests.standins.vieneu import FULL, FULL_CODEC, write_vieneu

EXACT = {"temperature": 0, "verbatim": True, "retries": 0}
MAX_DISTANCE_DB, MIN_SNR_DB = 0.02, 60


class Uncaptured(CudaGraphs):
    """Eager, with the shapes that the graphs have, so that the very same kernels run."""

    def run(self, key, function, *inputs):
        return function(*inputs)


def sopro_checks(folder, clip, device):
    """Against the makers' code on the CPU. Equal audio takes equal greedy tokens."""
    model, options = alento.load(folder, precision="f32", engine="torch", device=device), EXACT | {"noise": 0}
    with Contender("makers", "f32") as makers:
        for mode, streaming in {"offline": False, "streaming": True}.items():
            theirs = makers(
                "tests.oracle.sopro.speak", folder, clip, SENTENCE, streaming, 300, temperature=0, max_seconds=3
            )
            say = model.stream if streaming else lambda *arguments, **keywords: [model.speak(*arguments, **keywords)]
            ours = alento.Audio.join(say(SENTENCE, clip, max_seconds=3, **options)).samples
            distance = spectral_distance(ours, theirs) if len(ours) == len(theirs) else float("inf")
            yield f"Sopro in f32, {mode}", f"{distance:.4f} dB from the makers' spectra", distance <= MAX_DISTANCE_DB
    yield sixteen_bit_check("Sopro", folder, device)


def vieneu_checks(folder, device):
    """Against the onnx engine, which the parity tests hold to the makers' code."""
    ours, expected = (
        alento.load(folder, precision="f32", **how).speak(PHONEMES, phonemes=True, max_tokens=25, **EXACT).samples
        for how in ({"engine": "torch", "device": device}, {"engine": "onnx"})
    )
    yield "VieNeu in f32", f"{snr(expected, ours):.0f} dB SNR against onnx", snr(expected, ours) >= MIN_SNR_DB
    yield sixteen_bit_check("VieNeu", folder, device)


def sixteen_bit_check(name, folder, device):
    label = alento.load(folder, engine="torch", device=device)._family.precision_label
    return f"{name} in 16 bits passes the check of the first load", label, label == "int8"


def graph_check(folder, device):
    """Rows leave one after another while the cache grows, so that several graphs are captured and replayed."""
    sopro = alento.load(folder, engine="torch", device=device)._family
    config, model = sopro.checkpoint.config.model, sopro.language_model
    vocabulary = Vocabulary(model.embeddings, config.end_token, config.start_token)

    def decode(runner):
        decoder, rng = TorchTokens(model.stack, vocabulary, runner), np.random.default_rng(0)

        def draws(count):
            return [Draw(Sampler(0.8, 25, 0.9), uniform, may_end=False) for uniform in rng.random(count)]

        caches, tokens = decoder.prefill([model.embeddings[:length] for length in (50, 7, 33, 20, 41)], draws(5))
        for count in np.repeat([5, 4, 3, 2, 1], 30):
            tokens = decoder.step(caches[:count], tokens[:count], draws(count))
            yield from tokens

    same = np.equal(*(list(decode(runner(model.stack.device))) for runner in (CudaGraphs, Uncaptured)))
    return "CUDA graphs draw what eager steps do", f"{same.sum()} of {len(same)} tokens", same.all()


def throughput(folder, clip, device, repeats, texts):
    with Contender("alento", "torch") as contender:
        contender.run("load_model", folder, clip, 2, contender.setting, device)
        work = ("run_sopro_batch", SENTENCE, SECONDS, texts)
        contender.run(*work)  # captures the graphs
        ((elapsed, audio),) = medians([contender], repeats, *work)
    row = [f"{audio:.0f} s", f"{elapsed:.2f} s", f"{audio / elapsed:.1f}"]
    print_table(f"`speak_batch` of {texts} texts on {device}", ["Audio", "Time", "Times real time"], [row])


def race(folder, clip, device, repeats):
    with ExitStack() as stack:
        sides = [("makers", "f32"), ("makers", "bf16"), ("alento", "torch")]
        contenders = [stack.enter_context(Contender(*side)) for side in sides]
        for contender in contenders:
            contender.run("load_model", folder, clip, 2, contender.setting, device)
            contender.run("run_sopro", SENTENCE, SECONDS, True)  # in full, so that its graphs are captured
        streaming, offline = (
            medians(contenders, repeats, "run_sopro", SENTENCE, SECONDS, streaming) for streaming in (True, False)
        )
    figures = {
        ("Real-time factor, offline", "{:.3f}"): [last / SECONDS for _, last in offline],
        ("Real-time factor, streaming", "{:.3f}"): [last / SECONDS for _, last in streaming],
        ("First audio", "{:.0f} ms"): [1000 * first for first, _ in streaming],
    }
    print_comparison(f"Sopro on {device}, random weights", contenders, figures)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu", description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--texts", type=int, default=64, help="how many to give speak_batch")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", alento.AlentoWarning)
    if find_spec("sopro"):
        os.environ.setdefault("ALENTO_ORACLE", sys.prefix)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        os.environ["ALENTO_CACHE"] = str(scratch / "cache")
        sopro, vieneu = write_inputs(scratch), write_vieneu(scratch / "vieneu", FULL, FULL_CODEC, ends=False)
        checks = [*sopro_checks(*sopro, arguments.device), *vieneu_checks(vieneu, arguments.device)]
        if arguments.device.startswith("cuda"):
            checks.append(graph_check(sopro[0], arguments.device))
        rows = [[name, found, "passed" if passed else "FAILED"] for name, found, passed in checks]
        print_table(f"Parity on {arguments.device}", ["Check", "Found", "Verdict"], rows)
        race(*sopro, arguments.device, arguments.repeats)
        throughput(*sopro, arguments.device, arguments.repeats, arguments.texts)
    return int(not all(passed for *_, passed in checks))


if __name__ == "__main__":
    sys.exit(main())
