"""A warm start from a GGUF, beside one from a folder."""

import statistics
import subprocess
import sys

from benchmarks.harness import print_table
from tests.standins.vieneu import FULL, FULL_CODEC, write_vieneu

_START = (
    "import sys, time; t = time.perf_counter(); import alento; alento.load(sys.argv[1]); print(time.perf_counter() - t)"
)


def _python(*arguments):
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True).stdout


def warm_start(scratch, sopro):
    rows = []
    for name, folder in {"Sopro": sopro, "VieNeu": write_vieneu(scratch / "packed", FULL, FULL_CODEC)}.items():
        _python("-m", "alento", "convert", folder, "--out", file := scratch / f"{name}.gguf")
        rounds = [[float(_python("-c", _START, model)) for model in (folder, file)] for _ in range(16)][1:]
        times = [f"{1000 * statistics.median(seconds):.0f} ms" for seconds in zip(*rounds, strict=True)]
        rows.append([name, *times, f"{file.stat().st_size / 1e6:.0f} MB"])
    print_table("A warm start: importing and loading", ["", "Folder", "q8_0 GGUF", "Its size"], rows)
