"""Checks what a recipe names outside itself, so that a wrong name costs no hours of training."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel

from alento.errors import AlentoError, InputError
from alento.evaluation.scorers import Scorers
from alento.training.context import Context
from alento.training.data.sources import check_voices, recorded_sources
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.models.whisper import whisper_encoder
from alento.training.recipes.schema import Recipe, Schedule
from alento.training.run_folder import RESULT


def starting_checkpoint(recipe: Recipe) -> PartialCheckpoint:
    with _naming("base"):
        return PartialCheckpoint.of_model(recipe.base) if recipe.base else PartialCheckpoint.empty()


def check_before_work(context: Context, checkpoint: PartialCheckpoint) -> None:
    recipe, processes = context.recipe, context.processes
    for key, schedule in _schedules(recipe):
        if schedule.batch % processes.count:
            raise InputError(f"{key}.batch: {processes.count} processes cannot share {schedule.batch}; use a multiple")
    if not (context.root / "data" / RESULT).exists():
        for number, recorded in enumerate(recipe.data.recorded, 1):
            with _naming(f"data.recorded[{number}].path"):
                if next(recorded_sources(recorded, lambda _: None), None) is None:
                    raise InputError(f"{recorded.path} lists no recording that can be used; check its layout")
        for number, synthetic in enumerate(recipe.data.synthetic, 1):
            with _naming(f"data.synthetic[{number}].voices"):
                check_voices(synthetic)
    if not processes.is_first:
        return
    if recipe.speech_tokenizer and not (context.root / "speech_tokenizer" / RESULT).exists():
        whisper_encoder(recipe.speech_tokenizer, checkpoint.config)
    context.scorers.load()
    with _naming("evaluation.recogniser"):
        for corpus in recipe.data.corpora:
            context.scorers.settings_for(corpus.language)
    if recipe.ranking.recogniser not in (None, recipe.evaluation.recogniser):
        Scorers(str(recipe.ranking.recogniser), None, "cpu", ("ranking.recogniser", "")).load()


def _schedules(table: BaseModel, prefix: str = "") -> Iterator[tuple[str, Schedule]]:
    for name, value in table:
        if isinstance(value, Schedule):
            yield prefix + name, value
        elif isinstance(value, BaseModel):
            yield from _schedules(value, f"{prefix}{name}.")


@contextmanager
def _naming(key: str) -> Iterator[None]:
    try:
        yield
    except AlentoError as error:
        raise InputError(f"{key}: {error}") from error
