"""How a book's time and memory grow with its length."""

import subprocess
import sys
import time

from benchmarks.harness import print_table

_RUN = """
import sys, alento.cli, benchmarks.harness
assert alento.cli.main(sys.argv[1:]) == 0
print(benchmarks.harness.peak_megabytes())
"""


def scaling(scratch, sopro, clip):
    cloned = ["--model", sopro, "--voice", clip, "--set=max_seconds=1", "--set=retries=0"]
    rows = []
    for name, flags in {"stock": [], "Sopro": cloned}.items():
        _, *books = (_measure(scratch / f"{name}-{count}.txt", count, flags) for count in (1, 20, 200))
        rows.append([name, *(f"{seconds:.0f} s, {peak:.0f} MB" for seconds, peak in books)])
    print_table("A book's time and peak memory", ["", "20 paragraphs", "200 paragraphs"], rows)


def _measure(path, count, flags):
    days = range(100, 300, 200 // count)  # the same span in each book, since memory goes by the longest sentence
    lines = (f"On day {day} the river rose again, and we carried the books up to the attic." for day in days)
    path.write_text("\n\n".join(lines))
    started, command = time.perf_counter(), [sys.executable, "-c", _RUN, "book", path, *flags]
    peak = float(subprocess.run(command, capture_output=True, check=True).stdout)
    return time.perf_counter() - started, peak
