"""Runs single stages to their end, as the scheduler would."""

import numpy as np


def decoded(language_model, row):
    language_model.prefill([row])
    while not row.finished:
        language_model.step([row])
    return row


def streamed(rendering, tokens):
    pieces = []
    while not rendering.finished:
        pieces.append(rendering.render(tokens))
    return np.concatenate(pieces)


def joined(seams, pieces, pause):
    seams.start_segment(pause)
    return [*(ready for piece in pieces for ready in seams.push(piece)), *seams.end_segment()]
