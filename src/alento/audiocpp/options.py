"""Translate audio.cpp's request options, present and older, into Alento's. Alento's own names pass as they are."""

from collections.abc import Mapping

from alento.audiocpp.voices import PARTS
from alento.errors import InputError
from alento.parsing import parse_value

_NAMES = {
    "num_inference_steps": "steps",
    "max_duration_sec": "max_seconds",
    "min_duration_sec": "min_seconds",
    "reference_duration_sec": "ref_seconds",
    "babble_retries": "retries",
    "frame_cap": "auto_frame_cap",
    "text_chunk_min": "text_chunk_min_size",
}
_ZERO_IF_NEGATIVE = ("temperature", "top_k", "retries")
_SWITCHES = ("do_sample", "auto_frame_cap", "x_vector_only_mode", "encode_reference_only", "denoise")
_WORDS_FOR_SWITCHES = {"1": True, "yes": True, "on": True, "0": False, "no": False, "off": False}


def translate(given: Mapping[str, object], overrides: Mapping[str, object] | None = None) -> dict[str, object]:
    """Return the options under Alento's names and conventions.

    Values may be text, as audio.cpp has them all, and None counts as absent. `overrides` are in Alento's terms
    already. They replace the given options, except that `do_sample=false` overrules any temperature.
    """
    options = {_NAMES.get(name, name): _value(name, value) for name, value in given.items() if value is not None}
    options |= overrides or {}
    if not isinstance(sampling := options.pop("do_sample", True), bool):
        raise InputError(f"do_sample must be true or false, not {sampling!r}")
    if not sampling:
        options |= {name: 0 for name in ("temperature", "subtalker_temperature") if name in {"temperature", *options}}
    return options


def _value(name: str, value: object) -> object:
    name = _NAMES.get(name, name)
    if isinstance(value, str) and name not in ("language", *PARTS):
        value = parse_value(value)
    if name in _SWITCHES:
        return _WORDS_FOR_SWITCHES.get(str(value).lower(), value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        if name.startswith("subtalker_") and value < 0:
            return None  # which leaves it to its namesake
        if name in _ZERO_IF_NEGATIVE and value < 0:
            return 0
        if name.endswith("top_p") and not 0 < value <= 1:
            return 1  # which keeps every token, as such a value does there
    return value
