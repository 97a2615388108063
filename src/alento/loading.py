"""From what the user calls a model to its family, loaded."""

import os
import re
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from alento.checkpoints.config import read_config
from alento.checkpoints.hub import Repo
from alento.engines import Runtime
from alento.errors import ModelError
from alento.families.contract import Family

FAMILIES = ("sopro", "vieneu", "stock")

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class FamilyPackage(Protocol):
    REPO: Repo

    def recognises(self, folder: Path) -> bool: ...

    def download(self, repo: Repo) -> Path: ...

    def load(self, source: Path | Repo, runtime: Runtime) -> Family: ...


def family_package(name: str) -> FamilyPackage:
    """Imported when asked for, so that a start pays for one family only."""
    return cast(FamilyPackage, import_module(f"alento.families.{name}"))


def locate(model: str | os.PathLike[str], revision: str | None = None) -> tuple[FamilyPackage, Path | Repo]:
    """A family's name, a folder or a hub id."""
    if isinstance(model, str) and model.lower() in FAMILIES:
        package = family_package(model.lower())
        return package, replace(package.REPO, revision=revision or package.REPO.revision)
    if (folder := Path(model).expanduser()).is_dir():
        if found := next((p for p in map(family_package, FAMILIES) if p.recognises(folder)), None):
            return found, folder
        raise ModelError(f"{folder} holds no model that Alento knows; give the folder with the model's own files")
    if isinstance(model, str) and _HUB_ID.fullmatch(model) and not folder.parent.exists():
        if name := next((name for name in FAMILIES if model == family_package(name).REPO.id), None):
            return locate(name, revision)
        repo = Repo(model, revision)
        kind = read_config(repo.fetch(["config.json"]) / "config.json").get("model_type")  # Sopro's has none
        return family_package("vieneu" if str(kind).startswith("vieneu") else "sopro"), repo
    raise ModelError(f"there is no model {str(model)!r}; choose {', '.join(FAMILIES)}, a folder or a hub id")


def family_of(model: str) -> str:
    package = locate(model)[0]
    return next(name for name in FAMILIES if family_package(name) is package)


def load_family(model: str | os.PathLike[str], runtime: Runtime, revision: str | None = None) -> Family:
    package, source = locate(model, revision)
    return package.load(source, runtime)
