"""Byte-level BPE from `tokenizer.json`. Of the special tokens, text can name only the emotions."""

import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import regex

from alento.checkpoints.bundle import SideFile
from alento.checkpoints.config import read_config
from alento.errors import ModelError

_EMOTION = regex.compile(r"(<\|emotion_\d+\|>)")

# The file spells each byte as a visible character: itself where it is one, else the next from 256 on.
_INVISIBLE_BYTES = [*range(33), *range(127, 161), 173]
_SPELLING = {byte: 256 + index for index, byte in enumerate(_INVISIBLE_BYTES)}


class Tokenizer:
    def __init__(self, path: SideFile) -> None:
        raw = read_config(path)
        try:
            self._ids: dict[str, int] = raw["model"]["vocab"]
            self._unknown = self._ids[raw["model"]["unk_token"]]
            merges = (merge.split(" ") if isinstance(merge, str) else merge for merge in raw["model"]["merges"])
            self._ranks = {(left, right): rank for rank, (left, right) in enumerate(merges)}
            self._words = regex.compile(raw["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"])
        except (LookupError, TypeError, ValueError, regex.error) as error:
            raise ModelError(f"{path} is not VieNeu's tokenizer; download the model again") from error

    def encode(self, phonemes: str) -> list[int]:
        return [self._ids.get(token, self._unknown) for token in self._tokens(phonemes)]

    def _tokens(self, phonemes: str) -> Iterator[str]:
        for part in _EMOTION.split(unicodedata.normalize("NFC", phonemes)):
            if _EMOTION.fullmatch(part) and part in self._ids:
                yield part
                continue
            for word in self._words.findall(part):
                yield from self._merged(list(word.encode().decode("latin-1").translate(_SPELLING)))

    def _merged(self, symbols: list[str]) -> list[str]:
        while found := [(self._ranks[pair], at) for at, pair in enumerate(pairwise(symbols)) if pair in self._ranks]:
            _, at = min(found)
            symbols[at : at + 2] = [symbols[at] + symbols[at + 1]]
        return symbols
