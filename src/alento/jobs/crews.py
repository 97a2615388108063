"""Who makes the pieces: this process, helpers on this machine, or a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from alento.errors import AlentoError, InputError
from alento.jobs import studio
from alento.jobs.company import Company
from alento.jobs.pieces import ModelOrder, Piece

_CONNECT_SECONDS, _WORKER_SECONDS = 10, 60


@dataclass(frozen=True)
class Crew:
    submit: Callable[[Piece], Future[bytes]]
    capacity: Callable[[], int]  # how many pieces to have under way
    send_model: Callable[[ModelOrder], None] | None = None


@contextmanager
def alone(company: Company) -> Iterator[Crew]:
    def submit(piece: Piece) -> Future[bytes]:
        future: Future[bytes] = Future()
        try:
            future.set_result(studio.make(piece, company.family(piece)))
        except InputError as error:
            future.set_exception(error)
        return future

    yield Crew(submit, lambda: 1)


@contextmanager
def helpers(count: int) -> Iterator[Crew]:
    """Each keeps the job's count of threads, since ONNX Runtime's last bits depend on it."""
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield Crew(lambda piece: pool.submit(studio.make, piece), lambda: 2 * count)
    finally:
        for helper in multiprocessing.active_children():
            helper.kill()  # a helper writes nothing of the job's, so nothing is left half done
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """However the job ends, its helpers end with it."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def cluster(address: str) -> Iterator[Crew]:
    if find_spec("distributed") is None:
        raise AlentoError("--cluster needs Dask: install Alento with its extra, as in pip install '.[cluster]'")
    import distributed

    def send_model(model: ModelOrder) -> None:
        studio.find(model)  # which fails if the files have changed since the job began
        for name in model.files:
            client.run(studio.receive, model, name, (studio.home_of(Path(model.source)) / name).read_bytes())

    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}; start one with: dask scheduler") from error
    with client:
        try:
            client.wait_for_workers(1, _WORKER_SECONDS)
        except TimeoutError as error:
            raise InputError(f"the cluster has no workers; start one with: dask worker {address}") from error
        executor = client.get_executor(pure=False)
        yield Crew(
            lambda piece: executor.submit(studio.make, piece), lambda: 2 * sum(client.nthreads().values()), send_model
        )
