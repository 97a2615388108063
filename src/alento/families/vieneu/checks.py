"""VieNeu's known answer, and its stages in int8 against f32."""

import hashlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from alento.arrays import Ints
from alento.checkpoints.config import read_side_file
from alento.families.decoding import decode_alone
from alento.families.vieneu.language_model import Decoding, Repetition
from alento.findings import FamilyChecks, Finding, compare_ids, compare_stage, grade, skipped
from alento.nn.sampling import Sampler
from alento.voices.contents import Contents

if TYPE_CHECKING:
    from alento.families.vieneu.family import VieNeu

TOKENIZER_HASH = "6cc6bcbe380b8c37"
HASHES = {
    "119003a9e121760d": "at 8b7e9cff and 5f2a3e93",
    "82b24b3f02357d7c": "at the older 2da0efab",
    "a60569e5d7dd6f24": "in gguf/",
    **dict.fromkeys(["a9f8d9c4b4736448", TOKENIZER_HASH], "in update/"),
    **dict.fromkeys(["b38892f8ba00efc1", "34d9880d805eecb2"], "at the codec's 6aa02b01"),
}
PHONEMES = "sˈin tʃˈaː2w kˌaːɜc bˈaː6n."
PHONEME_IDS = [
    int(id)
    for id in "159 325 149 154 358 319 325 141 327 94 163 350 326 141 327 311 143 342 325 141 327 98 154 90".split()
]

_STARTS, _FRAMES = 20, 3
_GOOD_AGREEMENT, _TOLERABLE_AGREEMENT = 0.85, 0.7  # trained decoders give 0.98 in block int8, and 0.64 when it is wrong


def _known_answers(vieneu: "VieNeu") -> Iterator[Finding]:
    if hashlib.sha256(read_side_file(vieneu.checkpoint.tokenizer_file)).hexdigest().startswith(TOKENIZER_HASH):
        yield compare_ids("Token ids", [vieneu.tokenizer.encode(PHONEMES)], [PHONEME_IDS])
    else:
        yield skipped("Token ids")


def _precision(exact: "VieNeu", rounded: "VieNeu", voice: Contents) -> Iterator[Finding]:
    """A frame is drawn in one call, so codes are compared up to the first that differs, from many starts."""
    package, ids = exact.package(voice), exact.tokenizer.encode(PHONEMES)

    def greedy(vieneu: "VieNeu", length: int) -> Ints:
        how = (Sampler(0, 0, 1), Repetition(1, 0), np.random.default_rng(0))
        row = Decoding(ids[-length:], package.embedding, package.codes, *how, _FRAMES)
        return np.array(decode_alone(vieneu.language_model, row).frames)

    same, differing, speech = 0, 0, []
    for length in range(len(ids), max(0, len(ids) - _STARTS), -1):
        speech.append(greedy(exact, length))
        agreeing = np.cumprod([a == b for a, b in zip(speech[-1].flat, greedy(rounded, length).flat, strict=False)])
        same, differing = same + int(agreeing.sum()), differing + int(not agreeing.all())
    share = same / (same + differing)
    detail = f"the same top code as f32 {share:.0%} of the time"
    yield Finding(
        grade(share >= _GOOD_AGREEMENT, share >= _TOLERABLE_AGREEMENT), "Backbone and acoustic decoder", detail
    )

    codes = np.concatenate(speech) if package.codes is None else package.codes
    audio = (vieneu.decoder.decode(codes) for vieneu in (exact, rounded))
    yield compare_stage("Codec decoder", rounded.decoder_precision != "f32", *audio)


CHECKS = FamilyChecks(HASHES, _known_answers, _precision, length_limit={"max_tokens": 60})
