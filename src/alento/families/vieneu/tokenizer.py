"""Byte-level BPE from `tokenizer.json`. Of the special tokens, text can name only the emotions."""

import tokenizers
from tokenizers import models, normalizers, pre_tokenizers

from alento.checkpoints.bundle import SideFile
from alento.checkpoints.config import read_config
from alento.errors import ModelError
from alento.text.spoken.vietnamese import EMOTION


class Tokenizer:
    def __init__(self, path: SideFile) -> None:
        raw = read_config(path)
        try:
            model, words = raw["model"], raw["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"]
            merges = [tuple(merge.split(" ") if isinstance(merge, str) else merge) for merge in model["merges"]]
            self._bpe = tokenizers.Tokenizer(models.BPE(model["vocab"], merges, unk_token=model["unk_token"]))
            split = pre_tokenizers.Split(tokenizers.Regex(words), "isolated")
        except Exception as error:  # `tokenizers` raises the base class
            raise ModelError(f"{path} is not VieNeu's tokenizer; download the model again") from error
        self._bpe.normalizer = normalizers.NFC()
        as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
        self._bpe.pre_tokenizer = pre_tokenizers.Sequence([split, as_bytes])
        self._bpe.add_special_tokens(list(filter(EMOTION.fullmatch, model["vocab"])))

    def encode(self, phonemes: str) -> list[int]:
        return list(self._bpe.encode(phonemes).ids)
