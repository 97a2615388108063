"""Has the pieces made that a job still lacks."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass

from alento.errors import AlentoError, InputError
from alento.jobs.crews import Crew
from alento.jobs.pieces import Facts, Piece, Shelf
from alento.jobs.studio import MissingModel

Progress = Callable[[int, int, float | None], object]  # pieces done, pieces in all, and the seconds left


@dataclass
class Runner:
    shelf: Shelf
    hire: Callable[[], AbstractContextManager[Crew]]
    progress: Progress
    made: int = 0
    reused: int = 0

    def run(self, pieces: Iterable[Piece]) -> Iterator[tuple[Piece, Facts | InputError]]:
        """Each distinct piece, as it is finished or found to be unsayable."""
        missing = []
        for piece in {piece.key: piece for piece in pieces}.values():
            if facts := self.shelf.facts(piece.key):
                self.reused += 1
                yield piece, facts
            else:
                missing.append(piece)
        if not missing:
            return
        total, left = self.reused + len(missing), sum(len(piece.text) for piece in missing)
        self.progress(self.reused, total, None)
        with self.hire() as crew:
            started, said = time.monotonic(), 0
            for done, (piece, result) in enumerate(_finished(missing, crew), self.reused + 1):
                said += len(piece.text)
                self.progress(done, total, (time.monotonic() - started) * (left - said) / max(1, said))
                yield piece, result if isinstance(result, InputError) else self._keep(piece, result)

    def complete(self, pieces: Iterable[Piece], place: Callable[[Piece], str]) -> dict[str, Facts]:
        """By key. A piece that cannot be said ends the job, with its place named."""
        finished = {}
        for piece, result in self.run(pieces):
            if isinstance(result, InputError):
                raise InputError(f"{place(piece)}: {result}")
            finished[piece.key] = result
        return finished

    def _keep(self, piece: Piece, data: bytes) -> Facts:
        self.shelf.put(piece.key, data)
        self.made += 1
        if not (facts := self.shelf.facts(piece.key)):
            raise AlentoError("a finished piece was removed by another job with the same output; run one at a time")
        return facts


def _finished(pieces: list[Piece], crew: Crew) -> Iterator[tuple[Piece, bytes | InputError]]:
    waiting, deliveries = pieces[::-1], 0
    running: dict[Future[bytes], tuple[Piece, int]] = {}  # with how often a model had been sent when it started
    while waiting or running:
        for _ in range(min(len(waiting), max(1, crew.capacity()) - len(running))):
            piece = waiting.pop()
            running[crew.submit(piece)] = piece, deliveries
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            piece, deliveries_before = running.pop(future)
            try:
                yield piece, future.result()
            except InputError as error:
                yield piece, error
            except MissingModel:
                if crew.send_model is None:
                    raise
                if deliveries == deliveries_before:
                    crew.send_model(piece.performer.model)
                    deliveries += 1
                waiting.append(piece)
            except BrokenExecutor as error:
                raise AlentoError("a helper was killed, perhaps for memory; run again, with fewer --jobs") from error
