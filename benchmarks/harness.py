"""Runs each contender in a process of its own, turn by turn, so that all meet the same machine."""

import re
import statistics
import sys
from pathlib import Path

from tests.oracle.remote import Remote, oracle_python


def peak_megabytes():
    """Of this process. Unlike `getrusage`, it does not inherit the peak of the process that started it."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def has_cpu_flag(flag):
    return flag in Path("/proc/cpuinfo").read_text().split()


def machine():
    return re.search(r"model name\s*: (.*)|$", Path("/proc/cpuinfo").read_text())[1]


class Contender(Remote):
    def __init__(self, side, setting):
        super().__init__(sys.executable if side == "alento" else oracle_python())
        self.side, self.setting, self.label = side, setting, f"{side} {setting}"

    def run(self, function, *arguments):
        return self(f"benchmarks.{self.side}_side.{function}", *arguments)

    def peak(self):
        return self("benchmarks.harness.peak_megabytes")


def medians(contenders, repeats, function, *arguments):
    """For each contender, the median of each number that the function returns."""
    rounds = [[contender.run(function, *arguments) for contender in contenders] for _ in range(repeats)]
    return [[statistics.median(values) for values in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)]


def print_table(title, header, rows):
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(row), "|", flush=True)


def print_comparison(title, contenders, figures):
    """`figures` maps a name and a format to one value for each contender. Ratios are against the makers' best."""
    rows = []
    for (name, form), values in figures.items():
        pairs = list(zip(contenders, values, strict=True))
        best = min(value for contender, value in pairs if contender.side == "makers")
        cells = [form.format(v) + (f" ({best / v:.1f}x)" if c.side == "alento" else "") for c, v in pairs]
        rows.append([name, *cells])
    print_table(title, ["", *(contender.label for contender in contenders)], rows)


def print_roofline(title, contender, repeats, function, *arguments):
    """Of the native engine. Each stage's best run is held against the best rates that the machine shows between runs.

    A call's limit is the longer of the times that its bytes and its multiply-adds take at those rates.
    """
    limits, runs = [contender("benchmarks.roofline.machine_limits")], []
    for _ in range(2 * repeats):
        runs.append(contender("benchmarks.roofline.profile", function, *arguments))
        limits.append(contender("benchmarks.roofline.machine_limits"))
    bandwidth, *rates = map(max, zip(*limits, strict=True))
    rows = []
    for stage in runs[0]:
        seconds, sizes, work = (
            min(run[stage][:, 0].sum() for run in runs),
            runs[0][stage][:, 1],
            runs[0][stage][:, 2:],
        )
        limit = (work / rates).sum(axis=1).clip(min=sizes / bandwidth).sum()
        counted = [f"{sizes.sum() / 1e9:.2f}", f"{work.sum() / 1e9:.1f}", f"{limit:.2f} s", f"{limit / seconds:.0%}"]
        rows.append([stage, f"{seconds:.2f} s", *(counted if limit else [""] * 4)])
    print_table(title, ["Stage", "Time", "GB read", "G multiply-adds", "Limit", "Share reached"], rows)
    peaks = "{:.0f} in f32, {:.0f} in int16 and {:.0f} in int8".format(*(rate / 1e9 for rate in rates))
    print(f"\nThe machine read {bandwidth / 1e9:.0f} GB/s. Its G multiply-adds a second were {peaks}.")
