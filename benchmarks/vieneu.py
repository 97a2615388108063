"""VieNeu against the PyTorch model of `vieneu` 3.8.3 with OpenMOSS's codec, on random weights of the full size."""

from contextlib import ExitStack

import alento
from benchmarks.harness import Contender, medians, print_comparison, print_roofline, print_table
from tests.engines import cpu_engines
from tests.standins.vieneu import FULL, FULL_CODEC, write_vieneu

FRAMES = 125  # 10 s
PHONEMES = "hˈom nˈaj tʃˈəː2j ɗˈɛ6p kwˈaːɜ, sˈin tʃˈaː2w kˌaːɜc bˈaː6n. " * 3  # about what is said in 10 s


def compare(scratch, threads, repeats):
    folder = write_vieneu(scratch / "vieneu", FULL, FULL_CODEC, ends=False)
    for engine in cpu_engines():
        alento.load(folder, engine=engine)
    sides = [("makers", "f32"), *(("alento", engine) for engine in cpu_engines())]
    with ExitStack() as stack:
        contenders = [stack.enter_context(Contender(*side)) for side in sides]
        for contender in contenders:
            contender.run("load_model", folder, folder / "voices" / "minh_quan_pro", threads, contender.setting)
            contender.run("run_vieneu", PHONEMES, 4)
        times = medians(contenders, repeats, "run_vieneu", PHONEMES, FRAMES)
        figures = {
            ("All the audio", "{:.2f} s"): [last for _, last in times],
            ("First audio", "{:.0f} ms"): [1000 * first for first, _ in times],
            ("Peak memory", "{:.0f} MB"): [contender.peak() for contender in contenders],
        }
        print_comparison("VieNeu: 10 s of audio from a 4 s reference", contenders, figures)
        if (ours := contenders[1]).setting == "native":
            print_roofline("VieNeu, against the machine's limits", ours, repeats, "run_vieneu", PHONEMES, FRAMES)
            [[alone, together]] = medians([ours], 1, "run_vieneu_batch", PHONEMES, FRAMES, 8)
            row = [f"{alone:.1f} s", f"{together:.1f} s ({alone / together:.1f}x)"]
            print_table("VieNeu: eight texts of 10 s", ["Eight calls of `speak`", "`speak_batch`"], [row])
