"""Reads a model's JSON config into typed, frozen sections."""

import json
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from alento.errors import ModelError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

MAX_CONFIG_BYTES = 16 << 20

Section = TypeVar("Section", bound="DataclassInstance")


def read_config(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            config = json.loads(file.read(MAX_CONFIG_BYTES))
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}; download the model again") from error
    except ValueError as error:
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
