"""How a book's time and memory grow with its length, in the stock voice."""

import subprocess
import sys
import time

from benchmarks.harness import print_table

_RUN = """
import sys, alento.cli, benchmarks.harness
assert alento.cli.main(sys.argv[1:]) == 0
print(benchmarks.harness.peak_megabytes())
"""


def scaling(workshop):
    rows = []
    for name, count in {"warm-up": 1, "short": 20, "long": 200}.items():
        days = range(100, 300, 200 // count)  # the same span in each book, since memory goes by the longest sentence
        lines = (f"On day {day} the river rose again, and we carried the books up to the attic." for day in days)
        (path := workshop / f"{name}.txt").write_text("\n\n".join(lines))
        started = time.perf_counter()
        peak = float(subprocess.run([sys.executable, "-c", _RUN, "book", path], capture_output=True, check=True).stdout)
        rows.append([f"{count} paragraphs", f"{time.perf_counter() - started:.1f} s", f"{peak:.0f} MB"])
    print_table("A book in the stock voice", ["", "Time", "Peak memory"], rows[1:])
