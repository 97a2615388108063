"""Sopro against `sopro` 2.2.0, on a full-size checkpoint with random weights."""

from contextlib import ExitStack

import alento
from alento.engines import ENGINES
from benchmarks.harness import Contender, has_cpu_flag, medians, print_comparison, print_table
from tests.standins.sopro import FULL, write_sopro
from tests.standins.speech import babble

SECONDS = 10
SENTENCE = "Please bring my glasses from the kitchen, and then the quick brown fox jumps over the lazy dog. "


def prepare(workshop):
    """The model's folder and a 10 s reference. The cache is built, as it is from a user's second run on."""
    # Both sides hold audio back until speech starts. This much swing starts it in the first chunk, as speech does.
    folder, clip = write_sopro(workshop / "sopro", FULL, swing=6), workshop / "reference.wav"
    alento.Audio(babble(10), 24_000).save(clip)
    for engine in ENGINES:
        alento.load(folder, engine=engine).voice(clip)
    return folder, clip


def fastest_makers_setting(folder, clip, threads):
    seconds = {}
    for setting in ["f32", "int8", *(["bf16"] if has_cpu_flag("avx512_bf16") else [])]:
        with Contender("makers", setting) as contender:
            contender.run("load_sopro", folder, clip, threads, setting)
            seconds[setting] = min(contender.run("run_sopro", SENTENCE, 2, True)[1] for _ in range(2))
    print("\nThe makers' settings, for 2 s of audio:", ", ".join(f"{name} {s:.1f} s" for name, s in seconds.items()))
    return min(seconds, key=seconds.get)


def compare(folder, clip, threads, repeats):
    sides = [("makers", fastest_makers_setting(folder, clip, threads)), *(("alento", engine) for engine in ENGINES)]
    with ExitStack() as stack:
        contenders = [stack.enter_context(Contender(*side)) for side in sides]
        for contender in contenders:
            contender.run("load_sopro", folder, clip, threads, contender.setting)
            contender.run("run_sopro", SENTENCE, 1, True)
        live, offline = (medians(contenders, repeats, "run_sopro", SENTENCE, SECONDS, live) for live in (True, False))
        figures = {
            ("Offline", "{:.2f} s"): [last for _, last in offline],
            ("Streaming", "{:.2f} s"): [last for _, last in live],
            ("First audio", "{:.0f} ms"): [1000 * first for first, _ in live],
            ("Peak memory", "{:.0f} MB"): [contender.peak() for contender in contenders],
        }
    print_comparison(f"Sopro: {SECONDS} s of audio from a 10 s reference", contenders, figures)


def memory(folder, clip, threads):
    rows = []
    for engine in ENGINES:
        rows.append([engine])
        for characters in (600, 6000):
            with Contender("alento", engine) as contender:
                contender.run("load_sopro", folder, clip, threads, engine)
                contender.run("run_sopro", (SENTENCE * 100)[:characters], SECONDS, True)
                rows[-1].append(f"{contender.peak():.0f} MB")
    print_table("Sopro: peak memory when streaming", ["Engine", "600 characters", "6,000 characters"], rows)
