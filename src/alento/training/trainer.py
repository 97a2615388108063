"""The one training loop: optimisers, mixed precision, several processes, logging and resuming."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

from alento.audio.audio import Audio
from alento.errors import AlentoError, InputError
from alento.files import atomic_write
from alento.training.context import Context
from alento.training.data.batching import batches, groups
from alento.training.data.dataset import Dataset, Example
from alento.training.monitor import open_curves
from alento.training.recipes.schema import Schedule

Losses: TypeAlias = Mapping[str, Tensor]  # weighted terms, whose sum is minimised

_BETAS = (0.9, 0.98)
_MAX_GRADIENT_NORM = 1.0
_FINAL_RATE = 0.02  # as a share of the peak learning rate
_LOG_EVERY = 10  # steps; reading a loss makes the host wait for the device
_VALIDATION_EXAMPLES = 64


@dataclass(frozen=True)
class Step:
    number: int
    examples: Sequence[Example]
    rng: np.random.Generator  # for every random draw of the loss


@dataclass(frozen=True)
class Objective:
    """One optimiser's work. Adversarial training has two, which take turns on each batch."""

    tensors: Mapping[str, Tensor]
    loss: Callable[[Step], Losses]
    first_step: int = 0
    relative_rates: Mapping[str, float] = field(default_factory=dict)  # for tensors that learn faster or slower


@dataclass
class Trainer:
    """A step depends only on its number and on the state that is saved, so a resumed run equals an unbroken one."""

    context: Context
    name: str
    schedule: Schedule
    objectives: Sequence[Objective]
    sample: Callable[[], Audio] | None = None  # for TensorBoard, at each checkpoint
    allows_bf16: bool = True

    def __post_init__(self) -> None:
        self._optimisers = [_optimiser(objective, self.schedule) for objective in self.objectives]
        self._path = self.context.folder / f"{self.name}.state"
        self._task = f"{self.context.stage}, {self.name}"

    def fit(self, training: Dataset, validation: Dataset | None = None) -> None:
        """Train the tensors in place, from the last checkpoint on. With no `validation`, training examples stand in."""
        context, schedule, processes = self.context, self.schedule, self.context.processes
        if not len(training):
            raise InputError(f"{self._task}: there are no examples to train on; give that stage more texts or clips")
        probed = validation or training
        probe = next(batches(probed, min(len(probed), _VALIDATION_EXAMPLES), context.seed("validation")))
        start, before = self._restore() if self._path.exists() else (0, self._validate(probe))
        stream = batches(training, schedule.batch, context.seed(self.name), start)
        logs = context.root / "tensorboard" / context.stage / self.name
        with open_curves(logs if processes.is_first else None, start) as curves:
            for number in context.console.track(f"{self._task} steps", range(start, schedule.steps), start):
                examples = next(stream)[processes.rank :: processes.count]
                losses = self._step(Step(number, examples, context.rng(self.name, number, processes.rank)))
                if (done := number + 1) % _LOG_EVERY == 0:
                    curves.add_scalars("training", {name: float(loss) for name, loss in losses.items()}, done)
                if done % context.recipe.checkpoint_every == 0 or done == schedule.steps:
                    curves.add_scalars("validation", self._validate(probe), done)
                    if self.sample:
                        curves.add_audio(torch.no_grad()(self.sample), done)
                    curves.flush()
                    self._save(done, before)
        for name, after in self._validate(probe).items():
            context.losses[f"{self.name}/{name}"] = {"before": before[name], "after": after}
        processes.barrier()

    def _step(self, step: Step) -> Losses:
        parts = groups(step.examples, -(-len(step.examples) // self.schedule.accumulate))
        logged: dict[str, Tensor] = {}
        for objective, optimiser in zip(self.objectives, self._optimisers, strict=True):
            if step.number < objective.first_step:
                continue
            tensors = list(objective.tensors.values())
            optimiser.zero_grad()
            for part in parts:
                losses = self._losses(objective, Step(step.number, part, step.rng))
                total = torch.stack(list(losses.values())).sum() * (len(part) / len(step.examples))
                torch.autograd.backward(total, inputs=tensors)
                logged |= {name: loss.detach() for name, loss in losses.items()}
            self.context.processes.average_gradients(tensors)
            torch.nn.utils.clip_grad_norm_(tensors, _MAX_GRADIENT_NORM, foreach=True)
            for group in optimiser.param_groups:
                group["lr"] = group["relative_rate"] * learning_rate(self.schedule, step.number)
            optimiser.step()
        return logged

    def _losses(self, objective: Objective, step: Step) -> Losses:
        is_mixed = self.allows_bf16 and self.context.recipe.precision == "bf16"
        with torch.autocast(self.context.device.type, torch.bfloat16, enabled=is_mixed):
            return objective.loss(step)

    @torch.no_grad()
    def _validate(self, examples: Sequence[Example]) -> dict[str, float]:
        """The losses on the same examples with the same draws, so that two results can be compared."""
        size = -(-self.schedule.batch // (self.context.processes.count * self.schedule.accumulate))
        means: dict[str, float] = {}
        for index, part in enumerate(groups(examples, size)):
            for objective in (one for one in self.objectives if one.first_step < self.schedule.steps):
                step = Step(self.schedule.steps - 1, part, self.context.rng("validation", index))
                for name, loss in self._losses(objective, step).items():
                    means[name] = means.get(name, 0.0) + float(loss) * len(part) / len(examples)
        if not all(map(math.isfinite, means.values())):  # found before the last good checkpoint is replaced
            raise AlentoError(f"{self._task}: the loss is no longer a number; lower that stage's learning_rate")
        return means

    def _save(self, steps: int, before: dict[str, float]) -> None:
        if self.context.processes.is_first:
            tensors = [{name: x.detach() for name, x in objective.tensors.items()} for objective in self.objectives]
            optimisers = [optimiser.state_dict() for optimiser in self._optimisers]
            with atomic_write(self._path) as file:
                torch.save({"steps": steps, "before": before, "tensors": tensors, "optimisers": optimisers}, file)

    @torch.no_grad()
    def _restore(self) -> tuple[int, dict[str, float]]:
        state: dict[str, Any] = torch.load(self._path, "cpu")
        for objective, saved in zip(self.objectives, state["tensors"], strict=True):
            for name, tensor in objective.tensors.items():
                tensor.copy_(saved[name])
        for optimiser, saved in zip(self._optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        if state["steps"] < self.schedule.steps:
            self.context.console.say(f"{self._task}: going on from step {state['steps']:,}")
        return state["steps"], state["before"]


def learning_rate(schedule: Schedule, step: int) -> float:
    warm = min(1.0, (step + 1) / (schedule.warmup * schedule.steps + 1))
    decay = (1 + math.cos(math.pi * step / schedule.steps)) / 2
    return schedule.learning_rate * warm * (_FINAL_RATE + (1 - _FINAL_RATE) * decay)


def normal_noise(rng: np.random.Generator, like: Tensor) -> Tensor:
    """Drawn on the tensor's own device, from a seed that `rng` gives."""
    generator = torch.Generator(like.device).manual_seed(int(rng.integers(2**63)))
    return torch.randn(like.shape, generator=generator, device=like.device)


def _optimiser(objective: Objective, schedule: Schedule) -> torch.optim.Optimizer:
    """Only matrices decay: gains, biases and scales do not."""
    alike: dict[tuple[float, float], list[Tensor]] = {}
    for name, tensor in sorted(objective.tensors.items()):
        decay = schedule.weight_decay if tensor.dim() > 1 else 0.0
        alike.setdefault((decay, objective.relative_rates.get(name, 1.0)), []).append(tensor)
    settings = [{"params": own, "weight_decay": decay, "relative_rate": rate} for (decay, rate), own in alike.items()]
    return torch.optim.AdamW(settings, betas=_BETAS, fused=True)
