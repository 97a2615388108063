"""From semantic tokens to a mel spectrogram, by flow matching: Euler steps from noise."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from alento.arrays import Floats, Ints
from alento.checkpoints.weights import Weights
from alento.engines.engine import Engine, Precision, State, scratch
from alento.families.sopro import acoustic_networks as networks
from alento.families.sopro.config import ModelConfig
from alento.nn.transformer import Cache

_TIME_SCALE = 1000.0
_PROBE_TOKENS, _PROBE_FRAMES, _PROBE_PROMPT_FRAMES = 48, 192, 64


@dataclass
class Flow:
    """A solution under way: what it is conditioned on, and what its finished frames leave behind."""

    speaker: Floats  # [1, acoustic_spk_dim]
    prompt: Floats  # [frames, mels], normalised: the frames that are given
    times: Floats  # [steps + 1]
    modulations: Floats  # for each step
    chunk_frames: int | None  # None: one call, whose frames all see each other
    inputs: list[State]  # for each step
    caches: list[Cache]  # for each step, if there are chunks
    content: State = field(default_factory=State)
    frames: int = 0  # solved so far, the prompt's included

    def fork(self) -> "Flow":
        inputs, caches = [state.fork() for state in self.inputs], [cache.fork() for cache in self.caches]
        return replace(self, inputs=inputs, caches=caches, content=self.content.fork())


class AcousticHead:
    def __init__(self, w: Weights, config: ModelConfig, engine: Engine, precision: Precision) -> None:
        self._w, self._config, self._engine = w, config, engine
        self._content = engine.network(networks.content_network(w, config), precision)
        self._input = engine.network(networks.input_network(w, config))
        self._stack = engine.stack(stack := networks.velocity_stack(w, config), precision)
        self._bytes_per_frame = stack.cache_bytes(1, 4 if precision == "f32" else 2)

    def schedule(self, steps: int) -> tuple[Floats, Floats]:
        """The solver's times, and the stack's modulation at each step."""
        even = np.linspace(0, 1, steps + 1, dtype=np.float32)
        times = even + self._config.acoustic_sway_sampling_coef * (np.cos(np.pi / 2 * even) - 1 + even)
        return times, self._engine.store.table(f"modulation-{steps}", partial(self._modulations, times[:-1]))

    def begin(self, speaker: Floats, prompt: Floats, steps: int, chunk_frames: int | None = None) -> Flow:
        caches = [self._stack.new_cache() for _ in range(steps if chunk_frames else 0)]
        return Flow(speaker, prompt, *self.schedule(steps), chunk_frames, [State() for _ in range(steps)], caches)

    def solve(self, flow: Flow, tokens: Ints, owners: Ints, noise: Floats, last: bool) -> Floats:
        """Solve the next `len(noise)` frames, and return those that lie past the prompt.

        `tokens` are the ones not given yet. Unless they are the last, they run `acoustic_pre_lookahead_frames`
        past the frames. `owners` has each frame's token, counted from the first frame's.
        """
        embeddings = (self._w / "semantic_token_emb.weight").read(tokens)
        content = self._content.run(flow.content, last, embeddings=embeddings, owners=owners)
        frames = len(noise)
        prompt = flow.prompt[flow.frames : flow.frames + frames]
        given = len(prompt)
        speaker = np.repeat(flow.speaker, frames, axis=0)
        known = np.concatenate([np.pad(prompt, ((0, frames - given), (0, 0))), content, speaker], axis=1)
        is_prompt = (np.arange(frames) < given).astype(np.float32)[:, None]
        mel = noise[given:]
        for step, (time, span) in enumerate(zip(flow.times[:-1], np.diff(flow.times), strict=True)):
            # The prompt's frames are not solved: they follow the straight path from their noise.
            on_path = (1 - (1 - self._config.acoustic_sigma_min) * time) * noise[:given] + time * prompt
            noisy = np.concatenate([on_path, mel])
            x = self._input.run(flow.inputs[step], last, noisy=noisy, known=known, is_prompt=is_prompt)
            mel = mel + span * self._velocity(flow, step, x, given)
        flow.frames += frames
        return mel

    def cache_bytes(self, flow: Flow) -> int:
        return len(flow.caches) * flow.frames * self._bytes_per_frame

    def probe(self) -> Floats:
        """A mel from fixed inputs, for comparing precisions."""
        config, rng = self._config, np.random.default_rng(0)
        speaker = 0.1 * rng.standard_normal((1, config.acoustic_spk_dim), np.float32)
        prompt, noise = rng.standard_normal((2, _PROBE_FRAMES, config.acoustic_mel_n_mels), np.float32)
        tokens = rng.integers(config.semantic_vocab_size, size=_PROBE_TOKENS)
        owners = np.arange(_PROBE_FRAMES) * _PROBE_TOKENS // _PROBE_FRAMES
        return self.solve(self.begin(speaker, prompt[:_PROBE_PROMPT_FRAMES], 2), tokens, owners, noise, True)

    def _velocity(self, flow: Flow, step: int, x: Floats, given: int) -> Floats:
        """Of the frames from `given` on."""
        size, left_chunks = flow.chunk_frames or len(x), self._config.acoustic_num_left_chunks
        run = partial(
            self._stack.run,
            cache=flow.caches[step] if flow.caches else None,
            modulation=flow.modulations[step],
            lookback=left_chunks * size if left_chunks >= 0 else None,
        )
        spans = [(start, min(start + size, len(x))) for start in range(0, len(x), size)]
        return np.concatenate([run(x[start:stop], keep=max(0, stop - max(start, given))) for start, stop in spans])

    def _modulations(self, times: Floats) -> Floats:
        half = self._config.acoustic_time_embed_dim // 2
        rates = np.exp(np.arange(half, dtype=np.float32) * np.float32(-np.log(10_000) / (half - 1)))
        angles = _TIME_SCALE * times[:, None] * rates
        with scratch(self._engine) as once:
            network = once.network(networks.modulation_network(self._w, self._config))
            rows = network.run(times=np.concatenate([np.sin(angles), np.cos(angles)], axis=1))
        return rows.reshape(len(times), -1, 3, self._config.acoustic_dit_dim)
