"""Finite scalar quantisation, and the small networks that read its codes while the speech tokenizer is trained."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import torch
from torch import Tensor, nn
from torch.nn import functional

from alento.engines.torch.ops import Batch
from alento.evaluation.words import words_of

_KERNEL = 5
_BLANK = 0  # the null byte, which no text has
_OUTPUTS_PER_TOKEN = 2  # fast speech has more letters than tokens


def quantise(x: Tensor, levels: Sequence[int]) -> Tensor:
    """Round each channel to one of its levels, counted from 0. Gradients pass as if nothing were rounded."""
    bounded = x.float().sigmoid() * (torch.tensor(levels, device=x.device) - 1)
    return bounded + (bounded.round() - bounded).detach()


class CodeReader(nn.Module):
    """Residual convolutions over a clip's digits. They see only a few tokens, so each token must describe its own."""

    def __init__(self, levels: Sequence[int], width: int, layers: int, outputs: int) -> None:
        super().__init__()
        self.levels = tuple(levels)
        self.entry = nn.Sequential(nn.Linear(len(levels), width), nn.GELU(), nn.Linear(width, width))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(layers))
        self.convolutions = nn.ModuleList(nn.Conv1d(width, width, _KERNEL, padding="same") for _ in range(layers))
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, outputs))

    def forward(self, digits: Batch, condition: Tensor | float = 0.0) -> Tensor:
        """[batch, tokens, outputs]. `condition` is added to every token's features."""
        top, within = torch.tensor(self.levels, device=digits.tensor.device) - 1, digits.mask[..., None]
        x = self.entry(2 * digits.tensor / top - 1) + condition
        for norm, convolution in zip(self.norms, self.convolutions, strict=True):
            x = x + functional.gelu(convolution((norm(x) * within).mT).mT)
        outputs: Tensor = self.head(x).float()
        return outputs


class Recogniser(nn.Module):
    """From digits to words, as bytes of UTF-8, by connectionist temporal classification (CTC)."""

    def __init__(self, levels: Sequence[int], width: int, layers: int) -> None:
        super().__init__()
        self.reader = CodeReader(levels, width, layers, 256 * _OUTPUTS_PER_TOKEN)

    def forward(self, digits: Batch) -> Batch:
        """Log probabilities of each byte."""
        logits = self.reader(digits).reshape(len(digits.lengths), -1, 256)
        lengths = tuple(_OUTPUTS_PER_TOKEN * length for length in digits.lengths)
        return replace(digits, tensor=logits.log_softmax(-1), lengths=lengths)

    def loss(self, digits: Batch, texts: Sequence[str]) -> Tensor:
        heard, spelt = self(digits), [" ".join(words_of(text)).encode() for text in texts]
        targets, lengths = torch.tensor(list(b"".join(spelt)), device=heard.tensor.device), tuple(map(len, spelt))
        return functional.ctc_loss(heard.tensor.transpose(0, 1), targets, heard.lengths, lengths, zero_infinity=True)  # type: ignore[arg-type]

    @torch.no_grad()
    def transcribe(self, digits: Batch) -> list[str]:
        paths = (row.argmax(-1).tolist() for row in self(digits).sequences())
        return [bytes(byte for byte, _ in groupby(path) if byte != _BLANK).decode(errors="replace") for path in paths]


class Reconstructor(nn.Module):
    """From digits and the clip's mean spectrum to each token's mel frames.

    A recognition loss alone needs much data before the tokens say when each sound occurs; this one makes them say so.
    """

    def __init__(self, levels: Sequence[int], width: int, mels: int, frames_per_token: int) -> None:
        super().__init__()
        self.reader = CodeReader(levels, width, 1, mels * frames_per_token)
        self.voice = nn.Linear(mels, width)

    def loss(self, digits: Batch, mels: Batch) -> Tensor:
        average = mels.reduce("mean", "time").tensor
        shape = average - average.mean(-1, keepdim=True)
        predicted = self.reader(digits, self.voice(shape)).reshape(mels.tensor.shape) + average
        return functional.l1_loss(predicted[mels.mask], mels.tensor[mels.mask])
