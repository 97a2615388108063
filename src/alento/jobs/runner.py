"""The one runner of every job: it synthesizes many items in batches, and says when each has ended."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import Protocol, TypeVar

from alento.audio.audio import Audio
from alento.errors import AlentoError
from alento.internal import InternalModel, Request


class WorkItem(Protocol):
    """One text of a job, and where its audio goes."""

    def start(self) -> Request | None:
        """Return the item's request, or None if it has nothing to say. Called once the batch has room for it."""

    def write(self, chunk: Audio) -> None: ...


Item = TypeVar("Item", bound=WorkItem)


def run_items(items: Iterable[Item]) -> Generator[tuple[Item, AlentoError | None], None, None]:
    """Yield each item as it ends, with its error if it failed. One item's failure leaves the others running."""
    running: dict[Request, Item] = {}
    ended: list[tuple[Item, AlentoError | None]] = []

    def requests() -> Iterator[Request]:
        for item in items:
            try:
                request = item.start()
            except AlentoError as error:
                ended.append((item, error))
                continue
            if request is None:
                ended.append((item, None))
            else:
                running[request] = item
                yield request

    with closing(InternalModel.run_requests(requests())) as outputs:
        for request, output in outputs:
            if isinstance(output, Audio):
                running[request].write(output)
            else:
                ended.append((running.pop(request), output))
            yield from ended
            ended.clear()
    yield from ended


def run_items_in_order(items: Iterable[Item], window: int) -> Generator[tuple[Item, AlentoError | None], None, None]:
    """Like `run_items`, but in the order given. At most `window` items are held while an earlier one runs."""
    remaining = iter(items)
    while waiting := list(islice(remaining, window)):
        errors: dict[int, AlentoError | None] = {}
        for item, error in run_items(waiting.copy()):
            errors[id(item)] = error
            while waiting and id(waiting[0]) in errors:
                first = waiting.pop(0)
                yield first, errors[id(first)]
