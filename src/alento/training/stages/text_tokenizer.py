"""A SentencePiece unigram tokenizer with a tag for each language: a new one, or the base checkpoint's, grown."""

import io
import re
from collections import Counter
from dataclasses import replace
from itertools import chain, islice

import numpy as np
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from alento.errors import InputError
from alento.families.sopro.text import Tokenizer, tidy
from alento.training.context import HELD_OUT, Context
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.models.parameters import arrays_of, weights_of
from alento.training.scoring import Figures, score_as_released

_MAX_SENTENCES = 2_000_000  # the clips are in random order, so the first ones are a fair sample
_CANDIDATES = 8192  # pieces that are found in the new text, at least, when a tokenizer grows
_COMMON = 5  # times that a word occurs, for it to be considered as one piece
_PADDING_ID = 3  # as in the published tokenizer
_TABLE = "text_tok_emb.weight"


def train(context: Context, checkpoint: PartialCheckpoint) -> PartialCheckpoint:
    recipe = context.recipe
    texts = [tidy(example.label.text) for example in islice(context.clips().examples(), _MAX_SENTENCES)]
    tags = [f"<|lang_{code}|>" for code in dict.fromkeys(corpus.language for corpus in recipe.data.corpora)]
    if recipe.fine_tune:
        found = _unigram(texts, tags, max(recipe.text_tokenizer.pieces, _CANDIDATES))
        tokenizer = grown(checkpoint.tokenizer, found, recipe.text_tokenizer.pieces)
        checkpoint = _with_new_embeddings(checkpoint, tokenizer, context.rng("embeddings"))
    else:
        tokenizer = _unigram(texts, tags, recipe.text_tokenizer.pieces)
        checkpoint = replace(checkpoint, weights={part: w for part, w in checkpoint.weights.items() if part != "model"})
    size = len(ModelProto.FromString(tokenizer).pieces)
    return replace(checkpoint, tokenizer=tokenizer).with_keys("model", {"text_vocab_size": size})


def score(context: Context, checkpoint: PartialCheckpoint) -> Figures:
    """When fine-tuning, this also scores the model before it has learnt anything."""
    tokenizer, texts = Tokenizer(checkpoint.tokenizer), [one.label.text for one in context.clips(HELD_OUT).examples()]
    pieces = sum(len(tokenizer.encode(text, None)[1:-1]) for text in texts)
    figures = {"pieces": checkpoint.config.model.text_vocab_size, "letters per piece": sum(map(len, texts)) / pieces}
    return figures | (score_as_released(context) if context.recipe.fine_tune else {})


def grown(base: bytes, found: bytes, most: int) -> bytes:
    """`base`, followed by the tags that it lacks and the `most` likeliest pieces that it lacks. No id changes.

    A new piece is as unlikely as the rarest old one, so it is used only where it saves splitting a word.
    """
    model, kinds = ModelProto.FromString(base), ModelProto.SentencePiece
    known = {piece.piece for piece in model.pieces}
    rarest = min(piece.score for piece in model.pieces)
    new = [piece for piece in ModelProto.FromString(found).pieces if piece.piece not in known]
    model.pieces.extend(piece for piece in new if piece.type == kinds.USER_DEFINED)
    for piece in [piece for piece in new if piece.type == kinds.NORMAL][:most]:
        model.pieces.add(piece=piece.piece, score=rarest)
    model.trainer_spec.vocab_size = len(model.pieces)
    return bytes(model.SerializeToString())


def _unigram(texts: list[str], tags: list[str], pieces: int) -> bytes:
    # The trainer considers only strings that occur in two different words, and so would miss many common words.
    counts = Counter(word for text in texts for word in re.findall(r"\w+", text))
    repeats = [f"{word} {word}-" for word, count in counts.items() if count >= _COMMON]
    model = io.BytesIO()
    try:
        SentencePieceTrainer.train(
            sentence_iterator=chain(texts, repeats),
            model_writer=model,
            vocab_size=pieces,
            hard_vocab_limit=False,  # a small vocabulary has fewer
            byte_fallback=True,
            pad_id=_PADDING_ID,
            user_defined_symbols=tags,
            num_threads=1,  # so that every process finds the same pieces
            minloglevel=2,
        )
    except RuntimeError as error:
        raise InputError(f"text_tokenizer.pieces: {pieces} cannot hold every byte and letter; raise it") from error
    return model.getvalue()


def _with_new_embeddings(
    checkpoint: PartialCheckpoint, tokenizer: bytes, rng: np.random.Generator
) -> PartialCheckpoint:
    """Each starts near the mean of the pieces that used to spell it."""
    old, arrays = SentencePieceProcessor(model_proto=checkpoint.tokenizer), arrays_of(checkpoint.weights["model"])
    table = arrays[_TABLE][: len(old)]
    spellings = [old.Encode(piece.piece) or [0] for piece in ModelProto.FromString(tokenizer).pieces[len(old) :]]
    rows = [table[ids].mean(axis=0) + rng.normal(0, table.std() / 2, table.shape[1]) for ids in spellings]
    return checkpoint.with_weights("model", weights_of(arrays | {_TABLE: np.vstack([table, *rows])}))
