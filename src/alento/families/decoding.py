"""Decode one row outside the scheduler, as the families' checks do."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from alento.errors import AlentoError


class Row(Protocol):
    @property
    def finished(self) -> bool: ...

    @property
    def error(self) -> AlentoError | None: ...


R = TypeVar("R", bound=Row)
R_contra = TypeVar("R_contra", bound=Row, contravariant=True)


class Decoder(Protocol[R_contra]):
    def prefill(self, rows: Sequence[R_contra]) -> None: ...

    def step(self, rows: Sequence[R_contra]) -> None: ...


def decode_alone(model: Decoder[R], row: R) -> R:
    """Return the row once it is finished, or raise the error that ended it."""
    model.prefill([row])
    while not row.finished:
        model.step([row])
    if row.error:
        raise row.error
    return row
