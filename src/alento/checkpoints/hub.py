"""Model files from the Hugging Face hub. Files that are on disk never touch the network."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from alento.errors import ModelError

log = logging.getLogger(__name__)


class Download(NamedTuple):
    file: str
    done: int  # bytes
    total: int | None


Watcher = Callable[[Download | None], None]  # None: nothing is being downloaded any more

_watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda _: None)


@contextmanager
def watching_downloads(watcher: Watcher) -> Iterator[None]:
    """Those that this thread starts."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@dataclass(frozen=True)
class Repo:
    id: str
    revision: str | None = None  # None: whichever revision is on disk, else the main branch

    def fetch(self, files: Sequence[str]) -> Path:
        """A folder that holds `files`, which are downloaded, with progress, if need be."""
        return self.on_disk(files) or self._download(files)

    def on_disk(self, files: Sequence[str]) -> Path | None:
        # The cache's layout is documented, and reading it spares every start the import of an HTTP client.
        from huggingface_hub.constants import HF_HUB_CACHE

        root = Path(HF_HUB_CACHE) / f"models--{self.id.replace('/', '--')}"
        ref = root / "refs" / (self.revision or "main")
        snapshots = [root / "snapshots" / (ref.read_text().strip() if ref.is_file() else ref.name)]
        if self.revision is None:
            snapshots += sorted(root.glob("snapshots/*"))
        return next((folder for folder in snapshots if all((folder / f).is_file() for f in files)), None)

    def _download(self, files: Sequence[str]) -> Path:
        from huggingface_hub import hf_hub_download

        log.info("Downloading from %s", self.id)
        revision = self.revision
        for name in files:
            try:
                path = Path(hf_hub_download(self.id, name, revision=revision, tqdm_class=_progress_bar(name)))
            except Exception as error:  # the client lets its transport's own errors through
                raise ModelError(
                    f"cannot download {name} of {self.id} ({_cause(error)}); "
                    "get the model's files another way and pass their folder with --model FOLDER"
                ) from error
            finally:
                _watcher.get()(None)
            folder = path.parents[name.count("/")]
            revision = folder.name  # the commit, so that all the files come from one
        return folder


def _progress_bar(file: str) -> Any:
    """The hub client's own, which also tells the watcher."""
    from huggingface_hub.utils.tqdm import tqdm

    watcher = _watcher.get()  # here, since the client may call from threads of its own

    class Bar(tqdm):
        def __init__(self, **settings: Any) -> None:
            super().__init__(**settings)  # type: ignore[no-untyped-call]
            self._done = settings.get("initial", 0)  # a bar that is not drawn does not count
            watcher(Download(file, self._done, self.total))

        def update(self, n: float | None = 1) -> Any:
            self._done += int(n or 0)
            watcher(Download(file, self._done, self.total))
            return super().update(n)

    return Bar


def _cause(error: BaseException) -> str:
    while error.__cause__ is not None and not hasattr(error, "response"):
        error = error.__cause__
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return f"the hub answered {status}"
    return " ".join(str(error).split()).partition(". ")[0] or type(error).__name__
