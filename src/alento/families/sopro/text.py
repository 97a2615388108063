"""Sopro's token ids."""

import re
from functools import cached_property

from alento.errors import ModelError

PUBLISHED_LANGUAGES = ("en", "pt", "fr", "de")
MAX_TEXT_TOKENS = 512  # the most that the model saw in training

_PLAIN_MARKS = str.maketrans({"…": "...", "“": '"', "”": '"', "‘": "'", "’": "'"})
_LANGUAGE_TAG = re.compile(r"<\|lang_([a-z]{2,3})\|>")
_TAG_OPENING = re.compile("([<＜﹤])(?=[|｜])")  # the tokenizer's normaliser makes all of these `<|`


def tidy(segment: str) -> str:
    """A segment as the model saw them in training: a capital, plain marks, and a mark at the end."""
    if segment[0].islower():
        segment = segment[0].upper() + segment[1:]
    segment = re.sub(r" (?=[,.!?;:])", "", segment.translate(_PLAIN_MARKS))
    return segment if segment[-1] in ".!?-,;:" else segment + "."


class Tokenizer:
    def __init__(self, model: bytes) -> None:
        from sentencepiece import SentencePieceProcessor

        self._pieces = SentencePieceProcessor()
        try:
            self._pieces.LoadFromSerializedProto(model)
        except RuntimeError as error:
            raise ModelError("tokenizer.model is damaged; download the model again") from error

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """Those that have a tag among the pieces, the published ones first. With no tags at all, the published four."""
        pieces = self._pieces.IdToPiece(list(range(len(self._pieces))))
        tagged = [tag[1] for tag in map(_LANGUAGE_TAG.fullmatch, pieces) if tag]
        ordered = dict.fromkeys([*PUBLISHED_LANGUAGES, *tagged])
        return tuple(code for code in ordered if code in tagged) or PUBLISHED_LANGUAGES

    def encode(self, segment: str, language: str | None) -> list[int]:
        text = _TAG_OPENING.sub(r"\1 ", tidy(segment))
        ids = self._pieces.Encode(f"<|lang_{language}|> {text}" if language else text)
        return [self._pieces.bos_id(), *ids, self._pieces.eos_id()]

    def vocabulary(self) -> dict[str, object]:
        """For a tokenizer elsewhere: each piece's id and score, the ids of the 256 bytes, and those of the two ends."""
        pieces = self._pieces
        unspelt = (pieces.IsControl, pieces.IsUnknown, pieces.IsUnused, pieces.IsByte)
        spelt = [id for id in range(len(pieces)) if not any(is_so(id) for is_so in unspelt)]
        return {
            "pieces": [[pieces.IdToPiece(id), id, pieces.GetScore(id)] for id in spelt],
            "bytes": [pieces.PieceToId(f"<0x{byte:02X}>") for byte in range(256)],
            "ends": [pieces.bos_id(), pieces.eos_id()],
        }

    def fit(self, segment: str, language: str | None) -> list[str]:
        """The segment, or its halves if it has too many tokens: cutting the ids short would drop words."""
        if len(self.encode(segment, language)) <= MAX_TEXT_TOKENS:
            return [segment]
        middle = len(segment) // 2
        cut = segment.rfind(" ", middle // 2, middle) + 1 or middle
        return [*self.fit(segment[:cut].strip(), language), *self.fit(segment[cut:].strip(), language)]
