"""Runs a recipe's stages in order. Each has a folder of its own, and one that is finished is not run again."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from alento.errors import InputError
from alento.evaluation.scorers import Scorers
from alento.files import atomic_write
from alento.training import run_folder
from alento.training.context import Context
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.monitor import Console, open_curves
from alento.training.preflight import check_before_work, starting_checkpoint
from alento.training.processes import Processes, join_processes
from alento.training.recipes.schema import Recipe
from alento.training.scoring import Figures, score_synthesis
from alento.training.stages import (
    data,
    distillation,
    features,
    preference,
    pretraining,
    reflow,
    speaker_encoder,
    speech_tokenizer,
    text_tokenizer,
    vocoder,
)


@dataclass(frozen=True)
class Stage:
    name: str  # also that of its table in a recipe, if it has one
    train: Callable[[Context, PartialCheckpoint], PartialCheckpoint]
    score: Callable[[Context, PartialCheckpoint], Figures] | None
    other_keys: tuple[str, ...] = ()  # of the recipe, that it is the first to depend on


STAGES = (
    Stage("data", data.train, data.score, ("seed", "base", "fine_tune")),
    Stage("text_tokenizer", text_tokenizer.train, text_tokenizer.score),
    Stage("speech_tokenizer", speech_tokenizer.train, speech_tokenizer.score),
    Stage("vocoder", vocoder.train, vocoder.score),
    Stage("speaker_encoder", speaker_encoder.train, speaker_encoder.score),
    Stage("features", features.train, None),
    Stage("pretraining", pretraining.train, score_synthesis, ("generation",)),
    Stage("preference", preference.train, score_synthesis, ("ranking",)),
    Stage("distillation", distillation.train, score_synthesis, ("ranking",)),
    Stage("reflow", reflow.train, score_synthesis),
)


def train(recipe: Recipe, root: Path, console: Console, device: str | None = None, until: str | None = None) -> None:
    """Every process of a run calls this. The finished model is written to `root / "checkpoint"`."""
    stages = [stage for stage in STAGES if getattr(recipe, stage.name, True)]
    names = [stage.name for stage in stages]
    if until not in (None, *names):
        raise InputError(f"this recipe has no stage {until!r}; its stages are {', '.join(names)}")
    settings = {stage.name: _settings(recipe, stage) if stage in stages else None for stage in STAGES}
    with join_processes(device) as processes:
        if not processes.is_first:
            console = replace(console, say=lambda _: None, progress=lambda *_: None)
        keys = ("evaluation.recogniser", "evaluation.speaker_model")
        scorers = Scorers(recipe.evaluation.recogniser, recipe.evaluation.speaker_model, str(processes.device), keys)
        context = Context(recipe, root, "", processes, console, scorers)
        run_folder.check_unchanged(root, settings)
        checkpoint = starting_checkpoint(recipe)
        check_before_work(context, checkpoint)
        with _locked(root, processes):
            for stage in stages[: names.index(until) + 1 if until else None]:
                checkpoint = _run(stage, replace(context, stage=stage.name, losses={}), checkpoint)
            if processes.is_first and until in (None, names[-1]):
                checkpoint.write(root / "checkpoint")
                console.say(f"The model is in {root / 'checkpoint'}; speak with it by giving that folder to --model")


def _run(stage: Stage, context: Context, checkpoint: PartialCheckpoint) -> PartialCheckpoint:
    """The result is always read back from disk, so the next stage gets the same whether or not this one just ran."""
    processes, result, saved = context.processes, context.folder / run_folder.RESULT, context.folder / "checkpoint"
    is_finished = result.exists()
    processes.barrier()  # every process has looked before any writes
    if not is_finished:
        if processes.is_first:
            run_folder.begin(context.folder, _settings(context.recipe, stage))
        processes.barrier()
        torch.manual_seed(context.rng("modules").integers(2**63))  # for the first weights of PyTorch's own layers
        started = time.monotonic()
        checkpoint = stage.train(context, checkpoint)
        processes.barrier()
        if processes.is_first:
            checkpoint.write(saved)
            figures = _score(stage, context, checkpoint)
            summary = {"figures": figures, "losses": context.losses, "seconds": round(time.monotonic() - started)}
            with atomic_write(result) as file:
                file.write(json.dumps(summary, indent=1).encode())
        processes.barrier()
    context.console.say(f"{stage.name}: {_describe(json.loads(result.read_bytes())['figures']) or 'done'}")
    return PartialCheckpoint.read(saved)


def _score(stage: Stage, context: Context, checkpoint: PartialCheckpoint) -> Figures:
    with context.processes.using_idle_cores():
        figures = stage.score(context, checkpoint) if stage.score else {}
    with open_curves(context.root / "tensorboard" / stage.name, 0) as curves:
        curves.add_scalars("held out", figures, 0)
    return figures


def _settings(recipe: Recipe, stage: Stage) -> dict[str, object]:
    return recipe.model_dump(mode="json", include={stage.name, *stage.other_keys})


def _describe(figures: Figures) -> str:
    def shown(name: str, value: float) -> str:
        if name.startswith(("word error", "speakers matched")):
            return f"{value:.1%}"
        return f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"

    return ", ".join(f"{name} {shown(name, value)}" for name, value in figures.items())


@contextmanager
def _locked(root: Path, processes: Processes) -> Iterator[None]:
    """The first process holds the folder for all of them."""
    if not processes.is_first:
        yield
        return
    root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(root / run_folder.LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout as error:
        raise InputError(f"another run is using {root}; wait for it, or choose another folder with --out") from error
    try:
        for leftover in root.rglob(".*.partial"):  # of a run that was killed while it wrote
            leftover.unlink()
        yield
    finally:
        lock.release()
