"""The two ways from tokens to samples, over the same networks.

Offline, every frame attends to all the others, and the tokens are stretched slightly unevenly over the frames.
Live, frames attend chunk by chunk, so the prompt's share of the work is done once for a voice.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from alento.arrays import Floats
from alento.families.sopro.acoustic_head import AcousticHead, Flow
from alento.families.sopro.config import Config
from alento.families.sopro.reference import Reference
from alento.families.sopro.vocoder import Vocoder

Noise = Callable[[int], Floats]  # the next so many frames


@dataclass(frozen=True)
class Primed:
    """A voice's prompt, solved as far as what follows it makes no difference. Shared and read-only."""

    flow: Flow
    tokens: list[int]  # of the prompt, and not given to the flow yet
    noise: Floats  # for the prompt's frames that are not solved yet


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
        owners = np.arange(len(noise)) * len(all_tokens) // len(noise)
        return self.head.solve(
            self.head.begin(reference.speaker, reference.mel, steps), all_tokens, owners, noise, True
        )

    def prime(self, reference: Reference, prompt_noise: Floats, steps: int, chunk_frames: int) -> Primed:
        per_token, lookahead = self.config.frames_per_token, self.config.model.acoustic_pre_lookahead_frames
        tokens = reference.tokens[: len(reference.mel) // per_token]
        prompt = reference.mel[: len(tokens) * per_token]
        flow = self.head.begin(reference.speaker, prompt, steps, chunk_frames)
        settled = max(0, len(tokens) - lookahead) * per_token // chunk_frames * chunk_frames
        given = settled // per_token + lookahead if settled else 0
        if settled:
            self.head.solve(flow, tokens[:given], np.arange(settled) // per_token, prompt_noise[:settled], last=False)
        return Primed(flow, tokens[given:].tolist(), prompt_noise[settled : len(prompt)])

    def live(self, primed: Primed, tokens: Iterable[int], noise: Noise) -> Iterator[tuple[Floats, bool]]:
        """Pieces of audio, each as soon as its tokens are there, and whether it is the last."""
        per_token, lookahead = self.config.frames_per_token, self.config.model.acoustic_pre_lookahead_frames
        flow, waiting, prompt_noise = primed.flow.fork(), primed.tokens, primed.noise
        assert flow.chunk_frames is not None
        vocoding, tokens, last = self.vocoder.begin(flow.prompt), iter(tokens), False
        while not last:
            held = lookahead if flow.frames else 0  # tokens that the flow has, whose frames are still to come
            wanted = flow.chunk_frames // per_token + lookahead - held
            batch, waiting = [*waiting, *islice(tokens, wanted - len(waiting))], []
            last = len(batch) < wanted
            frames = (held + len(batch)) * per_token if last else flow.chunk_frames
            mel = flow.prompt[:0]
            if frames:
                given, prompt_noise = prompt_noise[:frames], prompt_noise[frames:]
                start = np.concatenate([given, noise(frames - len(given))])
                mel = self.head.solve(flow, np.array(batch, np.int64), np.arange(frames) // per_token, start, last)
            yield vocoding.push(mel, last), last
