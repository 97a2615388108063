"""A resumable job: it synthesizes the pieces that are not in its store yet, and stores each as it is finished."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

from alento.errors import InputError
from alento.jobs.pieces import Piece, PieceInfo, PieceStore
from alento.jobs.worker import Results

Progress = Callable[[int, int, float | None], object]  # pieces done, pieces in all, and the seconds left


@dataclass
class Job:
    store: PieceStore
    synthesize: Callable[[list[Piece]], Results]  # in this process, or in a pool of workers
    progress: Progress
    made: int = 0
    reused: int = 0

    def run(self, pieces: Iterable[Piece]) -> Iterator[tuple[Piece, PieceInfo | InputError]]:
        """Yield each distinct piece once it is in the store, or with the reason why it cannot be said."""
        missing = []
        for piece in {piece.key: piece for piece in pieces}.values():
            if info := self.store.info(piece.key):
                self.reused += 1
                yield piece, info
            else:
                missing.append(piece)
        if not missing:
            return
        total, left = self.reused + len(missing), sum(len(piece.text) for piece in missing)
        self.progress(self.reused, total, None)
        with closing(self.synthesize(missing)) as results:
            started, said = time.monotonic(), 0
            for done, (piece, result) in enumerate(results, self.reused + 1):
                said += len(piece.text)
                self.progress(done, total, (time.monotonic() - started) * (left - said) / max(1, said))
                yield piece, result if isinstance(result, InputError) else self._store(piece, result)

    def complete(self, pieces: Iterable[Piece], describe: Callable[[Piece], str]) -> dict[str, PieceInfo]:
        """Return every piece's info by its key. One that cannot be said ends the job, and `describe` names it."""
        finished = {}
        for piece, result in self.run(pieces):
            if isinstance(result, InputError):
                raise InputError(f"{describe(piece)}: {result}")
            finished[piece.key] = result
        return finished

    def _store(self, piece: Piece, data: bytes) -> PieceInfo:
        info = self.store.put(piece.key, data)
        self.made += 1
        return info
