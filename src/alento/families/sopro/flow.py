"""Flow matching: the straight path from noise to a mel, and the Euler solver that follows it."""

from collections.abc import Callable

import numpy as np

from alento.arrays import Floats
from alento.families.sopro.config import ModelConfig
from alento.nn.ops import Value


def solver_times(config: ModelConfig, steps: int) -> Floats:
    """[steps + 1], from 0 to 1, swayed towards one end."""
    even = np.linspace(0, 1, steps + 1, dtype=np.float32)
    times: Floats = even + config.acoustic_sway_sampling_coef * (np.cos(np.pi / 2 * even) - 1 + even)
    return times


def point_on_path(config: ModelConfig, noise: Value, mel: Value, time: Value | float) -> Value:
    return noise + (mel - noise * (1 - config.acoustic_sigma_min)) * time


def solve_flow(
    config: ModelConfig, steps: int, velocity: Callable[[int, Value], Value], noise: Value, prompt: Value, mask: Value
) -> Value:
    """The mel at time 1. `velocity` takes a step's number and its noisy mel.

    `mask` is 1 on the prompt's frames and 0 on the rest. The prompt's frames are not solved: they follow the path
    from their noise to `prompt`, and the result there means nothing.
    """
    times, mel = solver_times(config, steps).tolist(), noise
    for step in range(steps):
        noisy = mel + (point_on_path(config, noise, prompt, times[step]) - mel) * mask
        mel = noisy + velocity(step, noisy) * (times[step + 1] - times[step])
    return mel
