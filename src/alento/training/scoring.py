"""Scores held-out speech after a stage, with the evaluator of `alento evaluate`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import TypeAlias

import numpy as np

from alento.audio.audio import Audio
from alento.engines import Runtime
from alento.evaluation.lists import Case
from alento.evaluation.report import write_report
from alento.evaluation.scoring import Evaluator, Score
from alento.files import atomic_write, checksum
from alento.jobs import worker
from alento.jobs.job import Job
from alento.jobs.pieces import PieceStore
from alento.jobs.planner import JobPlanner
from alento.training.context import HELD_OUT, Context
from alento.training.data.batching import groups
from alento.training.data.dataset import Dataset, Example
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.models.synthesizer import Synthesizer

Figures: TypeAlias = dict[str, float]

_BATCH = 8


def held_out_pairs(dataset: Dataset) -> tuple[list[Example], list[Example]]:
    """The examples, and the reference that each is cloned from. They are the same at every stage."""
    examples, rng = list(dataset.examples()), np.random.default_rng(0)
    return examples, [example.reference(rng) for example in examples]


def write_held_out_list(context: Context, rate: int) -> None:
    """The references as recordings, and a list of the cases that `alento evaluate` reads."""
    lines = []
    for case, reference in zip(_cases(context), held_out_pairs(context.clips(HELD_OUT))[1], strict=True):
        assert case.prompt
        case.prompt.parent.mkdir(exist_ok=True)
        Audio(reference.samples, rate).save(case.prompt)
        lines.append(f"{case.name}||references/{case.prompt.name}|{case.text.replace('|', ' ')}\n")
    with atomic_write(context.root / "data" / "held-out.lst") as file:
        file.write("".join(lines).encode())


def score_audio(context: Context, speech: Sequence[Audio], source: str) -> Figures:
    """`speech` has the held-out texts in their order, and `source` says how it was made."""
    cases, evaluator = _cases(context), _evaluator(context)
    pairs = context.console.track(f"{context.stage}, scoring", list(zip(cases, speech, strict=True)))
    scores = [evaluator.score(case, checksum(audio.samples.tobytes()), audio) for case, audio in pairs]
    return _report(context, cases, scores, source)


def score_synthesis(context: Context, checkpoint: PartialCheckpoint) -> Figures:
    """As users run it, in int8. A checkpoint that still needs guidance runs on the training code, which has that."""
    if checkpoint.guidance == 1:
        return score_as_released(context)
    synthesizer, rng = Synthesizer(checkpoint, context.device), np.random.default_rng(context.recipe.seed)
    examples, references = held_out_pairs(context.features(HELD_OUT))
    batches = list(zip(groups(examples, _BATCH), groups(references, _BATCH), strict=True))
    tracked = context.console.track(f"{context.stage}, speaking", batches)
    speech = [audio for batch in tracked for audio in synthesizer.speak(*batch, rng)]
    return score_audio(context, speech, f"{checkpoint.config.generation.steps} steps, guidance {checkpoint.guidance}")


def score_as_released(context: Context) -> Figures:
    cases, evaluator = _cases(context), _evaluator(context)
    planner = JobPlanner(str(context.folder / "checkpoint"), Runtime(), lambda _: None)
    job = Job(PieceStore(evaluator.out / ".pieces"), partial(worker.synthesize, planner.model_for), evaluator.progress)
    return _report(context, cases, evaluator.evaluate(cases, planner, job), "int8")


def _cases(context: Context) -> list[Case]:
    labels = [example.label for example in context.clips(HELD_OUT).examples()]
    names = [f"{label.corpus}-{number}" for number, label in enumerate(labels, 1)]
    folder = Path(context.root, "data", "references").absolute()
    return [Case(name, x.text, x.language, folder / f"{name}.wav") for name, x in zip(names, labels, strict=True)]


def _evaluator(context: Context) -> Evaluator:
    (out := context.folder / "evaluation").mkdir(exist_ok=True)
    progress = partial(context.console.progress, f"{context.stage}, scoring")
    return Evaluator(context.scorers, None, {"seed": context.recipe.seed}, out, progress)


def _report(context: Context, cases: list[Case], scores: list[Score], source: str) -> Figures:
    settings = {"stage": context.stage, "recogniser": context.scorers.recogniser}
    write_report(context.folder / "evaluation", settings, cases, {source: scores})
    figures = {"word error": fmean(score.spoken_wer for score in scores)}
    corpora = [example.label.corpus for example in context.clips(HELD_OUT).examples()]
    for name in sorted(set(corpora)) if len(set(corpora)) > 1 else ():
        own = (score.spoken_wer for score, corpus in zip(scores, corpora, strict=True) if corpus == name)
        figures[f"word error on {name}"] = fmean(own)
    if similarities := [score.similarity for score in scores if score.similarity is not None]:
        figures["similarity"] = fmean(similarities)
    return figures
