"""Measures Alento beside the makers' code. Run `python -m benchmarks` on an idle Linux machine."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks import sopro
from benchmarks.harness import machine

PARTS = ("sopro", "memory")

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--threads", type=int, default=2)
parser.add_argument("--repeats", type=int, default=3)
arguments = parser.parse_args()

with tempfile.TemporaryDirectory() as temporary:
    workshop = Path(temporary)
    os.environ["ALENTO_CACHE"] = str(workshop / "cache")
    print(f"{machine()}, {arguments.threads} threads, medians of {arguments.repeats} runs, random weights")
    files = sopro.prepare(workshop)
    if "sopro" in arguments.only:
        sopro.compare(*files, arguments.threads, arguments.repeats)
    if "memory" in arguments.only:
        sopro.memory(*files, arguments.threads)
