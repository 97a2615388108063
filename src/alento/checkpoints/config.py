"""Reads a model's JSON config into typed, frozen sections."""

import json
from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

from alento.checkpoints.bundle import SideFile
from alento.errors import ModelError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

MAX_SIDE_FILE_BYTES = 16 << 20

Section = TypeVar("Section", bound="DataclassInstance")


def read_side_file(path: SideFile) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SIDE_FILE_BYTES + 1)
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}; download the model again") from error
    if len(data) > MAX_SIDE_FILE_BYTES:
        raise ModelError(f"{path} is over the limit of {MAX_SIDE_FILE_BYTES >> 20} MB; download the model again")
    return data


def read_config(path: SideFile) -> dict[str, Any]:
    try:
        config = json.loads(read_side_file(path))
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{path} is not valid JSON ({error}); download the model again") from error
    if not isinstance(config, dict):
        raise ModelError(f"{path} is not a model's config; download the model again")
    return config


def section(kind: type[Section], values: Mapping[str, Any] | None) -> Section:
    """Published configs are sparse and carry keys for other programs: defaults fill in, the rest is unused."""
    known = {}
    for field in fields(kind):
        if (value := (values or {}).get(field.name)) is None:
            continue
        value = tuple(value) if isinstance(value, list) else value
        if not isinstance(value, (int, float) if isinstance(field.default, float) else type(field.default)):
            raise ModelError(f"the model's config gives {field.name} the value {value!r}; download it again")
        known[field.name] = value
    return kind(**known)
