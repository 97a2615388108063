"""The two ways from tokens to samples, over the same networks.

Offline, every frame attends to all the others, and the tokens are stretched slightly unevenly over the frames.
In a stream, frames attend chunk by chunk, so the prompt's share of the work is done once for a voice.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from alento.arrays import Array, Floats
from alento.families.sopro.acoustic_head import AcousticHead, Flow
from alento.families.sopro.config import Config
from alento.families.sopro.reference import Reference
from alento.families.sopro.vocoder import Vocoder

Noise = Callable[[int], Floats]  # the next so many frames


@dataclass(frozen=True)
class PromptState:
    """A voice's prompt, solved as far as what follows it makes no difference. Shared and read-only."""

    flow: Flow
    tokens: list[int]  # of the prompt, and not given to the flow yet
    noise: Floats  # for the prompt's frames that are not solved yet
    nbytes: int


@dataclass(frozen=True)
class Renderer:
    config: Config
    head: AcousticHead
    vocoder: Vocoder

    def offline(
        self, reference: Reference, prompt_noise: Floats, tokens: list[int], noise: Noise, steps: int
    ) -> Floats:
        all_noise = np.concatenate([prompt_noise, noise(len(tokens) * self.config.frames_per_token)])
        return self.vocoder.begin(reference.mel).push(self.solve(reference, tokens, all_noise, steps), last=True)

    def solve(self, reference: Reference, tokens: list[int], noise: Floats, steps: int) -> Floats:
        """The mel that follows the reference's, offline. `noise` is for the frames of both."""
        all_tokens = np.concatenate([reference.tokens, tokens])
        alignment = np.arange(len(noise)) * len(all_tokens) // len(noise)
        return self.head.solve(
            self.head.begin(reference.speaker, reference.mel, steps), all_tokens, alignment, noise, True
        )

    def solve_prompt(
        self,
        reference: Reference,
        prompt_noise: Floats,
        steps: int,
        chunk_frames: int,
        saved: dict[str, Array] | None = None,
    ) -> PromptState:
        """With `saved`, from `AcousticHead.save_flow` of an earlier result, there is nothing left to solve."""
        per_token, lookahead = self.config.frames_per_token, self.config.model.acoustic_pre_lookahead_frames
        tokens = reference.tokens[: len(reference.mel) // per_token]
        prompt = reference.mel[: len(tokens) * per_token]
        flow = self.head.begin(reference.speaker, prompt, steps, chunk_frames)
        settled = max(0, len(tokens) - lookahead) * per_token // chunk_frames * chunk_frames
        given = settled // per_token + lookahead if settled else 0
        if saved:
            self.head.restore_flow(flow, saved)
        elif settled:
            self.head.solve(flow, tokens[:given], np.arange(settled) // per_token, prompt_noise[:settled], last=False)
        nbytes = self.head.cache_bytes(flow) + prompt.nbytes + prompt_noise.nbytes
        return PromptState(flow, tokens[given:].tolist(), prompt_noise[settled : len(prompt)], nbytes)

    def stream(self, state: PromptState, noise: Noise) -> "StreamRendering":
        return StreamRendering(self, state, noise)


class StreamRendering:
    """One segment's tokens to audio, a chunk at a time."""

    def __init__(self, renderer: Renderer, state: PromptState, noise: Noise) -> None:
        self._config, self._head, self._noise = renderer.config, renderer.head, noise
        self._flow, self._prompt_tokens, self._prompt_noise = state.flow.fork(), state.tokens, state.noise
        self._vocoding = renderer.vocoder.begin(state.flow.prompt)
        self._used = 0  # tokens of the segment
        self.finished = False

    @property
    def tokens_needed(self) -> int:
        """How many tokens the segment must have for the next chunk not to be its last."""
        assert self._flow.chunk_frames is not None
        lookahead = 0 if self._flow.frames else self._config.model.acoustic_pre_lookahead_frames
        return (
            self._used + self._flow.chunk_frames // self._config.frames_per_token + lookahead - len(self._prompt_tokens)
        )

    def render(self, tokens: list[int]) -> Floats:
        """The next chunk, from all the segment's tokens so far. Fewer than `tokens_needed` mean that it has ended."""
        flow, per_token, needed = self._flow, self._config.frames_per_token, self.tokens_needed
        new, self.finished = self._prompt_tokens + tokens[self._used : needed], len(tokens) < needed
        self._prompt_tokens, self._used = [], needed
        looked_at = self._config.model.acoustic_pre_lookahead_frames if flow.frames else 0  # but not yet solved
        frames = (looked_at + len(new)) * per_token if self.finished else flow.chunk_frames
        mel = flow.prompt[:0]
        if frames:
            given, self._prompt_noise = self._prompt_noise[:frames], self._prompt_noise[frames:]
            noise = np.concatenate([given, self._noise(frames - len(given))])
            mel = self._head.solve(flow, np.array(new, np.int64), np.arange(frames) // per_token, noise, self.finished)
        return self._vocoding.push(mel, self.finished)
