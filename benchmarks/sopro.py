"""Sopro against `sopro` 2.2.0, on a full-size checkpoint with random weights."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack

import alento
from benchmarks.harness import Contender, has_cpu_flag, medians, print_comparison, print_roofline, print_table
from tests.engines import cpu_engines
from tests.oracle.remote import oracle_python
from tests.standins.sopro import FULL, write_sopro
from tests.standins.speech import babble

SECONDS = 10
QUIETLY = {"check": True, "capture_output": True}
SENTENCE = "Please bring my glasses from the kitchen, and then the quick brown fox jumps over the lazy dog. "


def write_inputs(scratch):
    """The model's folder and a 10 s reference."""
    # Both sides hold audio back until speech starts. This much swing starts it in the first chunk, as speech does.
    folder, clip = write_sopro(scratch / "sopro", FULL, end_bias=-50, swing=6), scratch / "reference.wav"
    alento.Audio(babble(10), 24_000).save(clip)
    return folder, clip


def prepare(scratch):
    """The cache is built too, as it is from a user's second run on."""
    folder, clip = write_inputs(scratch)
    for engine in cpu_engines():
        alento.load(folder, engine=engine).voice(clip)
    return folder, clip


def fastest_makers_setting(folder, clip, threads):
    seconds = {}
    for setting in ["f32", "int8", *(["bf16"] if has_cpu_flag("avx512_bf16") else [])]:
        with Contender("makers", setting) as contender:
            contender.run("load_model", folder, clip, threads, setting)
            seconds[setting] = min(contender.run("run_sopro", SENTENCE, 2, True)[1] for _ in range(2))
    print("\nThe makers' settings, for 2 s of audio:", ", ".join(f"{name} {s:.1f} s" for name, s in seconds.items()))
    return min(seconds, key=seconds.get)


def compare(folder, clip, threads, repeats):
    sides = [
        ("makers", fastest_makers_setting(folder, clip, threads)),
        *(("alento", engine) for engine in cpu_engines()),
    ]
    with ExitStack() as stack:
        contenders = [stack.enter_context(Contender(*side)) for side in sides]
        for contender in contenders:
            contender.run("load_model", folder, clip, threads, contender.setting)
            contender.run("run_sopro", SENTENCE, 1, True)
        streaming, offline = (
            medians(contenders, repeats, "run_sopro", SENTENCE, SECONDS, streaming) for streaming in (True, False)
        )
        figures = {
            ("Offline", "{:.2f} s"): [last for _, last in offline],
            ("Streaming", "{:.2f} s"): [last for _, last in streaming],
            ("First audio", "{:.0f} ms"): [1000 * first for first, _ in streaming],
            ("Peak memory", "{:.0f} MB"): [contender.peak() for contender in contenders],
        }
        print_comparison(f"Sopro: {SECONDS} s of audio from a 10 s reference", contenders, figures)
        if contenders[1].setting == "native":
            for mode, streaming in {"streaming": True, "offline": False}.items():
                title = f"Sopro {mode}, against the machine's limits"
                print_roofline(title, contenders[1], repeats, "run_sopro", SENTENCE, SECONDS, streaming)


def memory(folder, clip, threads):
    peaks = []
    for characters in (600, 6000):
        with Contender("alento", cpu_engines()[0]) as ours:
            ours.run("load_model", folder, clip, threads, ours.setting)
            ours.run("run_sopro", (SENTENCE * 100)[:characters], SECONDS, True)
            peaks.append(f"{ours.peak():.0f} MB")
    print_table("Sopro: peak memory when streaming", ["600 characters", "6,000 characters"], [peaks])


def busy_core(folder, clip, threads, repeats):
    """How the native engine bears losing a core."""
    with Contender("alento", "native") as ours:
        ours.run("load_model", folder, clip, threads, "native")
        ours.run("run_sopro", SENTENCE, 1, True)
        [[_, idle]] = medians([ours], repeats, "run_sopro", SENTENCE, SECONDS, True)
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as rival:
            try:
                [[_, busy]] = medians([ours], repeats, "run_sopro", SENTENCE, SECONDS, True)
            finally:
                rival.kill()
    row = [f"{idle:.2f} s", f"{busy:.2f} s ({busy / idle:.2f} times)"]
    print_table("Sopro streaming, with a core busy elsewhere", ["Idle machine", "One core busy"], [row])


def whole_process(folder, clip, threads, repeats):
    """`soprotts` cannot save a voice, so it is given the clip."""
    out, environment = clip.with_name("out.wav"), os.environ | {"OMP_NUM_THREADS": str(threads)}
    environment["ALENTO_VOICES"] = str(clip.with_name("saved-voices"))
    alento_command = [sys.executable, "-m", "alento"]
    subprocess.run([*alento_command, "voice", "add", "me", clip, "--model", folder], env=environment, **QUIETLY)
    ours = [*alento_command, "speak", "--voice", "me", "--threads", str(threads)]
    ours += ["--set=max_seconds=2", "--set=min_seconds=3", "--set=retries=0"]
    theirs = [oracle_python().with_name("soprotts"), "--ref", clip, "--max-seconds=2"]

    def seconds(command):
        started = time.perf_counter()
        subprocess.run([*command, "--model", folder, "--out", out, SENTENCE[:40]], env=environment, **QUIETLY)
        return time.perf_counter() - started

    rounds = [list(map(seconds, (theirs, ours, [*ours, "--stream"]))) for _ in range(1 + repeats)][1:]
    slow, *fast = map(statistics.median, zip(*rounds, strict=True))
    row = [f"{slow:.2f} s", *(f"{one:.2f} s ({slow / one:.1f}x)" for one in fast)]
    print_table("Sopro: a whole process, for 2 s of audio", ["soprotts", "alento speak", "with --stream"], [row])
