"""The published ready-made voices, fetched one at a time."""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from alento.checkpoints.config import read_config
from alento.checkpoints.hub import Repo
from alento.errors import InputError, ModelError
from alento.families.vieneu.checkpoint import REPO
from alento.voices.contents import Packaged
from alento.voices.packaged import CODES_FILE, EMBEDDING_FILE, read_packaged

_FOLDER, _MANIFEST = "gguf/voices", "manifest.json"

# So that a name can choose the model without asking the hub. The manifest has the last word.
PRESETS = (
    "adam adam_bua anh_khoi doan_trang duc_tri kim_thanh mai_anh manh_dung minh_duc minh_quan_pro minh_triet my_duyen "
    "ngoc_huyen ngoc_linh ngoc_tran pham_tuyen quang_son quynh_anh thai_son thanh_binh thien_tam_duc thuc_doan "
    "thuy_dung truc_ly xuan_vinh"
).split()
_RENAMED = {"hai_dang": "minh_quan_pro", "thien_minh": "anh_khoi", "quoc_tuan": "manh_dung"}  # in the makers' SDK


def _slug(name: str) -> str:
    letters = unicodedata.normalize("NFD", name.lower().replace("đ", "d"))
    slug = "_".join("".join(letter for letter in letters if not unicodedata.combining(letter)).split())
    return _RENAMED.get(slug, slug)


def names_preset(name: str) -> bool:
    return _slug(name) in PRESETS


def _fetch(files: list[str]) -> Path:
    """From the model's own revision. Those of another that are on disk already stay in use, so no voice changes."""
    return (REPO.on_disk(files) or replace(REPO, revision=None).on_disk(files) or REPO.fetch(files)) / _FOLDER


def load_preset(source: Path | Repo, name: str | None) -> Packaged | None:
    """By id or name; None is the default. A model's folder may bring its own. Returns None for a file's name."""
    if name is not None and not re.fullmatch(r"\w+", _slug(name)):
        return None
    own = [source / "voices", source / _FOLDER] if isinstance(source, Path) else []
    local = next((folder for folder in own if (folder / _MANIFEST).is_file()), None)
    path = (local or _fetch([f"{_FOLDER}/{_MANIFEST}"])) / _MANIFEST
    manifest = read_config(path)
    try:
        names = {entry["id"]: entry["name"] for entry in manifest["voices"] if re.fullmatch(r"[\w-]+", entry["id"])}
        wanted = _slug(name or manifest["default"])
    except (KeyError, TypeError) as error:
        raise ModelError(f"{path} is not a list of voices; download it again") from error
    found = next((id for id in names if wanted in (_slug(id), _slug(names[id]))), None)
    if found is None:
        raise InputError(f"there is no file, saved voice or preset called {name!r}; the presets are {', '.join(names)}")
    files = [f"{_FOLDER}/{found}/{file}" for file in (CODES_FILE, EMBEDDING_FILE)]
    local = local if local and (local / found).is_dir() else None  # a folder may hold only some that it lists
    return read_packaged((local or _fetch(files)) / found, names[found])
