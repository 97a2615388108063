"""The elements of SSML that change what is said: `break`, `say-as` and `sub`. Clean-up drops the tags of the rest."""

import html
import re

from alento.text.spoken.kinds.say_as import SayAs

_PAUSES = {"none": "0s", "x-weak": "0.1s", "weak": "0.25s", "medium": "0.5s", "strong": "0.8s", "x-strong": "1.2s"}

_ATTRIBUTE = re.compile(r"""([\w:-]{1,40}) ?= ?(?:"([^"]*)"|'([^']*)')""")
_BREAK = re.compile(r"<break( [^<>]{0,200})?/?>(?:</break>)?", re.IGNORECASE)
_ELEMENT = re.compile(r"<(say-as|sub)( [^<>]{1,600})>([^<>]{0,600})</\1>", re.IGNORECASE)
_TIME = re.compile(r"(?:\d{1,9}(?:\.\d{1,9})?|\.\d{1,9}) ?m?s")


def without_ssml(text: str) -> str:
    """A `break` becomes a pause in brackets, a `sub` its alias, and a `say-as` is marked for the spoken forms."""
    return _ELEMENT.sub(_element, _BREAK.sub(_pause, text)) if "<" in text else text


def _attributes(text: str | None) -> dict[str, str]:
    return {name.lower(): double or single for name, double, single in _ATTRIBUTE.findall(text or "")}


def _pause(match: re.Match[str]) -> str:
    attributes = _attributes(match[1])
    time = attributes.get("time", "").strip()
    return (
        f"[pause:{time if _TIME.fullmatch(time) else _PAUSES.get(attributes.get('strength', ''), _PAUSES['medium'])}]"
    )


def _element(match: re.Match[str]) -> str:
    attributes = _attributes(match[2])
    if match[1].lower() == "sub":
        return html.escape(html.unescape(attributes["alias"]), quote=False) if "alias" in attributes else match[0]
    return SayAs.marked(match[3], attributes.get("interpret-as", "").lower(), attributes.get("format", "").lower())
