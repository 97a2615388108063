"""The discriminators that Vocos is trained against, and their hinge and feature-matching losses."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import weight_norm

_PERIODS = (2, 3, 5, 7, 11)
_FFT_SIZES = (512, 1024, 2048)
_SLOPE = 0.1
_RESOLUTION_WEIGHT = 0.1  # of the spectrogram discriminators' losses, beside those of the period discriminators


class _Discriminator(nn.Module):
    def __init__(self, convolutions: list[nn.Conv2d]) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(map(weight_norm, convolutions))

    def features(self, image: Tensor) -> list[Tensor]:
        """Each layer's output. The last is the score: above 0 for what it takes to be real."""
        outputs = [self.convolutions[0](image)]
        for convolution in self.convolutions[1:]:
            outputs.append(convolution(functional.leaky_relu(outputs[-1], _SLOPE)))
        return outputs


class PeriodDiscriminator(_Discriminator):
    """Looks at every `period`-th sample."""

    def __init__(self, period: int, channels: int) -> None:
        widths = [1, *(channels * factor for factor in (1, 4, 16, 32))]
        strided = [nn.Conv2d(before, after, (5, 1), (3, 1), (2, 0)) for before, after in pairwise(widths)]
        last = widths[-1]
        super().__init__([*strided, nn.Conv2d(last, last, (5, 1), 1, (2, 0)), nn.Conv2d(last, 1, (3, 1), 1, (1, 0))])
        self.period = period

    def forward(self, samples: Tensor) -> list[Tensor]:
        padded = functional.pad(samples, (0, -samples.shape[1] % self.period))
        return self.features(padded.reshape(len(samples), 1, -1, self.period))


class ResolutionDiscriminator(_Discriminator):
    """Looks at the complex spectrogram."""

    def __init__(self, size: int, channels: int) -> None:
        strided = [nn.Conv2d(inputs, channels, (3, 9), (1, 2), (1, 4)) for inputs in (2, channels, channels, channels)]
        super().__init__([*strided, nn.Conv2d(channels, channels, 3, 1, 1), nn.Conv2d(channels, 1, 3, 1, 1)])
        self.size = size

    def forward(self, samples: Tensor) -> list[Tensor]:
        return self.features(torch.view_as_real(spectrogram(samples, self.size)).permute(0, 3, 2, 1))


class Discriminators(nn.Module):
    """`real` and `made` are [batch, samples]."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        periods = [PeriodDiscriminator(period, channels) for period in _PERIODS]
        self.members = nn.ModuleList([*periods, *(ResolutionDiscriminator(size, channels) for size in _FFT_SIZES)])
        self.shares = [1 / len(_PERIODS)] * len(_PERIODS) + [_RESOLUTION_WEIGHT / len(_FFT_SIZES)] * len(_FFT_SIZES)

    def own_loss(self, real: Tensor, made: Tensor) -> Tensor:
        scores = (member(torch.cat([real, made]))[-1].chunk(2) for member in self.members)
        return self._weighted(
            [(1 - of_real).relu().mean() + (1 + of_made).relu().mean() for of_real, of_made in scores]
        )

    def generator_losses(self, real: Tensor, made: Tensor) -> dict[str, Tensor]:
        with torch.no_grad():
            targets = [member(real) for member in self.members]
        found = [member(made) for member in self.members]
        distances = [
            torch.stack(list(map(functional.l1_loss, x, y))).sum() for x, y in zip(found, targets, strict=True)
        ]
        hinges = [(1 - features[-1]).relu().mean() for features in found]
        return {"adversarial": self._weighted(hinges), "feature matching": self._weighted(distances)}

    def _weighted(self, losses: list[Tensor]) -> Tensor:
        return torch.stack([share * loss for share, loss in zip(self.shares, losses, strict=True)]).sum()


def spectrogram(samples: Tensor, size: int) -> Tensor:
    """Complex, [batch, bins, frames], with a Hann window and a hop of a quarter of it."""
    return torch.stft(samples, size, window=torch.hann_window(size, device=samples.device), return_complex=True)
