"""Each stage's folder records the settings that it was begun with, so that a changed recipe cannot mix two runs."""

import json
from collections.abc import Mapping
from pathlib import Path

from alento.errors import InputError
from alento.files import atomic_write

RESULT, LOCK = "result.json", ".training.lock"

_SETTINGS = "settings.json"


def begin(folder: Path, settings: object) -> None:
    folder.mkdir(exist_ok=True)
    with atomic_write(folder / _SETTINGS) as file:
        file.write(json.dumps(settings, indent=1).encode())


def check_unchanged(root: Path, settings: Mapping[str, object]) -> None:
    """`settings` has every stage in order, with None for those that the recipe leaves out."""
    begun = [name for name in settings if (root / name / _SETTINGS).exists()]
    if not begun and root.exists() and any(path.name not in (LOCK, "tensorboard", "data") for path in root.iterdir()):
        raise InputError(f"{root} holds other files; choose a new or empty folder with --out")
    names = list(settings)
    for index, (name, wanted) in enumerate(settings.items()):
        stale = [str(root / later) for later in names[index:] if later in begun]
        remedy = f"delete {', '.join(stale)} to train again from there, or choose another folder with --out"
        if name in begun and (key := _difference(json.loads((root / name / _SETTINGS).read_bytes()), wanted, name)):
            raise InputError(f"{key} has changed since this run began; change it back, or {remedy}")
        if wanted is not None and not (root / name / RESULT).exists() and len(stale) > (name in begun):
            raise InputError(f"the stage {name} is not finished, but later ones have begun without it; {remedy}")


def _difference(old: object, new: object, stage: str, key: str = "") -> str | None:
    """The first key whose value differs."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return None if old == new else key or stage
    found = (_difference(old.get(name), new.get(name), stage, f"{key}.{name}".lstrip(".")) for name in old | new)
    return next(filter(None, found), None)
