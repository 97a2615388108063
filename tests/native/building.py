"""Compiles the native engine's sources in other ways than the install does."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CPP = Path(__file__).parents[2] / "src/alento/engines/native/cpp"
TEST = Path(__file__).with_name("kernel_test.cpp")


def build(target, *flags, compiler="g++", extra=(TEST,)):
    def compile_one(source):
        command = [compiler, "-std=c++20", "-O2", "-ffp-contract=fast", "-fPIC", f"-I{CPP}", *flags, "-c", source]
        subprocess.run([*command, "-o", made := target.with_name(f"{source.stem}.o")], check=True)
        return made

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        objects = list(threads.map(compile_one, [*extra, *CPP.rglob("*.cpp")]))
    subprocess.run([compiler, *flags, "-pthread", *objects, "-o", target], check=True)
    return target
