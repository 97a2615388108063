"""`alento serve` under load, with full-size Sopro."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.harness import Contender, print_table
from benchmarks.sopro import SENTENCE
from tests.serving import Server

BYTES_A_SECOND = 48_000
REQUESTS = 500


def listen(server, seconds, seed, leave_early=False):
    """Each part of a reply, with the seconds until it came."""
    options = {"min_seconds": seconds + 1, "max_seconds": seconds, "retries": 0}
    started, parts = time.perf_counter(), []
    with server.stream(SENTENCE, voice="me", seed=seed, options=options) as response:
        for part in response.raise_for_status().iter_bytes():
            parts.append((time.perf_counter() - started, part))
            if leave_early:
                break
    return parts


def together(server, streams, seconds, apart=0.0):
    def one(seed):
        time.sleep(seed * apart)
        return listen(server, seconds, seed)

    with ThreadPoolExecutor(streams) as threads:
        return list(threads.map(one, range(streams)))


def audio_of(parts):
    return b"".join(part for _, part in parts)


def silence_in(parts):
    """The seconds for which a listener who starts with the first part has nothing to play."""
    played_until, silence = parts[0][0], 0
    for arrival, part in parts:
        silence += max(0, arrival - played_until)
        played_until = max(played_until, arrival) + len(part) / BYTES_A_SECOND
    return silence


def identical_streams(server):
    alone = [audio_of(listen(server, 3, seed)) for seed in range(8)]
    return sum(audio_of(parts) == solo for parts, solo in zip(together(server, 8, 3), alone, strict=True))


def throughput(server, streams=8):
    """Seconds of audio made in a second, when so many streams of 20 s are asked for at once."""
    replies = together(server, streams, 20)
    return sum(len(audio_of(parts)) for parts in replies) / BYTES_A_SECOND / max(parts[-1][0] for parts in replies)


def real_time_streams(server, most):
    """The most, up to `most`, that all play with no gap. Each speaks for 20 s, and they start half a second apart."""
    counts = range(most, 0, -1)
    return next((n for n in counts if not any(map(silence_in, together(server, n, 20, apart=0.5)))), 0)


def first_audio(server, folder, clip, threads):
    with Contender("alento", None) as library:
        library.run("load_model", folder, clip, threads, None)
        rounds = [(listen(server, 1, 1)[0][0], library.run("run_sopro", SENTENCE, 1, True)[0]) for _ in range(31)]
    return [1000 * statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def memory(server):
    """After each hundred requests of varied length, of which every fifth is dropped after its first audio."""
    readings = []
    for index in range(REQUESTS):
        dropped = index % 5 == 0
        listen(server, 10 if dropped else 0.4 + index % 7 / 5, index, leave_early=dropped)
        if index % 100 == 99:
            server.wait_until_idle()
            readings.append(server.megabytes())
    return readings


def measure(folder, clip, threads):
    with Server("--model", folder, "--threads", threads, ALENTO_VOICES=folder.with_name("voices")) as server:
        server.add_voice("me", clip.read_bytes()).raise_for_status()
        served, direct = first_audio(server, folder, clip, threads)
        rows = [
            ["First audio", f"{served:.0f} ms, against the library's {direct:.0f} ms"],
            [
                "Memory after each 100 requests, a fifth dropped",
                ", ".join(f"{mb:.0f}" for mb in memory(server)) + " MB",
            ],
            ["Concurrent seeded streams equal to their solo result", f"{identical_streams(server)} of 8"],
            ["Throughput with 8 streams at once", f"{(rate := throughput(server)):.1f} times real time"],
            ["Real-time streams held with no gap", str(real_time_streams(server, int(1.3 * rate) + 1))],
        ]
    print_table("Sopro behind the server", ["", "Measured"], rows)
