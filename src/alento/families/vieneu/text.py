"""From Vietnamese text, with English words and emotion cues in it, to chunks of phonemes."""

import re
import unicodedata
from functools import partial

import sea_g2p

from alento.text.chunks import (
    MINOR_PAUSE,
    PARAGRAPH_PAUSE,
    SENTENCE_PAUSE,
    Chunk,
    Grammar,
    join_short,
    pack,
    sentences_outside_quotes,
)
from alento.text.spoken.vietnamese import CUE, EMOTION, around_cues, pipeline, without_panic

_CLINGING_MARKS = ".,!?;:…)]}\"'’”"
_PAIRS = (
    "sau khi, trước khi, trong khi, mỗi khi, đến khi, tới khi, cho nên, cho đến, bởi vì, nếu như, tuy nhiên, "
    "thế nhưng, vì vậy, vì thế, do đó, sau đó"
)
_CONNECTIVES = "và nhưng hoặc song rồi nên vì nếu khi để do bởi"
_NUMBERS = (
    "không một mốt hai ba bốn tư năm lăm sáu bảy tám chín mười mươi trăm nghìn ngàn triệu tỷ tỉ linh lẻ phẩy chấm"
)
_GRAMMAR = Grammar(
    word=re.compile(r"<en>[^<]{0,200}</en>|\S{1,200}", re.IGNORECASE),
    connectives=frozenset(_CONNECTIVES.split()),
    connective_pairs=frozenset((first, second) for first, second in map(str.split, _PAIRS.split(","))),
    number_words=frozenset(_NUMBERS.split()),
)


def phonemise(text: str, *, is_normalised: bool = False) -> str:
    """The phonemes of one chunk, which end in a full stop unless the chunk is long and has a mark of its own."""
    convert = pipeline().g2p.convert if is_normalised else pipeline().run
    if not CUE.search(text):
        return without_panic(partial(convert, punc_norm=True), text)
    parts = around_cues(text, convert)
    return str(sea_g2p.punc_norm("".join(p if p[0] in _CLINGING_MARKS else f" {p}" for p in parts).lstrip()))


def split(
    text: str, limit: int, least: int, *, is_phonemes: bool = False, is_normalised: bool = False, verbatim: bool = False
) -> list[Chunk]:
    """Chunks of normalised text, with its numbers and abbreviations as words; or of the phonemes that were given."""

    def normalise(sentence: str) -> str:
        return " ".join(around_cues(sentence, str.strip if is_normalised else pipeline().normalizer.normalize))

    chunks: list[Chunk] = []
    for paragraph in re.split(r"[\r\n]+", unicodedata.normalize("NFC", text)):
        sentences, pause = sentences_outside_quotes(paragraph), PARAGRAPH_PAUSE
        for packed in pack(sentences if is_phonemes else map(normalise, sentences), limit, _GRAMMAR):
            chunks.append(Chunk(packed if is_phonemes else sea_g2p.punc_norm(packed), pause))
            # The makers look after the full stop is added, so that a cut in mid-sentence gets a sentence's pause.
            ends_sentence = (chunks[-1].text if verbatim else packed).endswith((".", "!", "?", "…"))
            pause = SENTENCE_PAUSE if ends_sentence else MINOR_PAUSE
    return join_short(chunks, least, lambda chunk: len(EMOTION.sub("", chunk).strip()))
