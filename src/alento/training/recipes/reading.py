"""Reads a recipe from its file, or one of the built-in recipes by its name."""

import difflib
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from alento.errors import InputError
from alento.text.files import read_text_file
from alento.training.recipes.schema import Recipe

BUILT_IN = ("mini", "full", "new-language")


def recipe_text(source: str) -> str:
    if source in BUILT_IN:
        return (files(__package__) / f"{source}.toml").read_text("utf-8")
    if not (path := Path(source).expanduser()).is_file():
        raise InputError(f"there is no recipe {source}; give a TOML file, or one of {', '.join(BUILT_IN)}")
    return read_text_file(path)


def read_recipe(source: str, base: str | None = None) -> Recipe:
    """`base` takes the place of the recipe's own. Paths in a recipe count from the current folder."""
    try:
        tables = tomllib.loads("\n".join(recipe_text(source).splitlines()))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{source} is not valid TOML: {error}; fix that line") from error
    try:
        return Recipe.model_validate(tables | ({"base": base} if base else {}))
    except ValidationError as error:
        # A misspelt key also leaves the right one missing, and is the better thing to be told.
        first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        raise InputError(f"{source}: {_describe(first)}") from error


def _describe(error: ErrorDetails) -> str:
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in error["loc"]).lstrip(".")
    match error["type"]:
        case "extra_forbidden":
            known = list(_table_at(error["loc"][:-1]).model_fields)
            alike = difflib.get_close_matches(str(error["loc"][-1]).lower(), known, 1)
            cause = "there is no such key; " + (f"did you mean {alike[0]}?" if alike else f"use {', '.join(known)}")
        case "missing":
            cause = "it is missing; add it"
        case "value_error":
            cause = str(error["ctx"]["error"])
        case "model_type":
            cause = f"it should be a table, not {error['input']!r:.60}"
        case _:
            cause = f"it {error['msg'].partition(' ')[2]}, not {error['input']!r:.60}"
    return f"{key}: {cause}" if key else cause


def _table_at(location: tuple[int | str, ...]) -> type[BaseModel]:
    table: Any = Recipe
    for name in (part for part in location if isinstance(part, str)):
        annotation = table.model_fields[name].annotation
        table = (get_args(annotation) or [annotation])[0]  # X of `list[X]` and of `X | None`
    assert issubclass(table, BaseModel)
    return table  # type: ignore[no-any-return]
