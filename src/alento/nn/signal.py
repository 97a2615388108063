"""Mel spectrograms and the inverse short-time Fourier transform, for every engine."""

from alento.arrays import Floats
from alento.nn.ops import Value, shifts, sqrt


def mel_spectrogram(samples: Value, window: Floats, filterbank: Floats, hop: int, power: int) -> Value:
    """From one channel of samples to [batch, frames, mels]. `filterbank` is [bins, mels], and `power` 1 or 2."""
    powers = samples.power_spectrogram(window, 2 * (len(filterbank) - 1), hop)
    return (powers if power == 2 else sqrt(powers)).affine(filterbank.T)


def inverse_stft(real: Value, imaginary: Value, window: Floats, hop: int) -> Value:
    """Overlap-add of spectra that may come in chunks, to [batch, frames, hop] of samples.

    The samples start one hop before the first frame's centre, and end at the last frame's centre.
    """
    reach = istft_lookahead(len(window), hop) + 1  # hops that a frame covers on each side of its centre
    margin = reach * hop - len(window) // 2

    def overlap_add(frames: Value) -> Value:
        if margin:
            frames = (zeros := frames[..., :margin] * 0.0).concat(frames, zeros)
        newest_first = shifts(frames.with_streaming_context(reach, reach - 1), 2 * reach)[::-1]
        first, *rest = (x[..., age * hop : (age + 1) * hop] for age, x in enumerate(newest_first))
        return sum(rest, first)

    # Near the two ends fewer frames cover a sample, so the windows' power is summed over the frames too.
    power = overlap_add(real[..., :1] * 0.0 + window * window)
    return overlap_add(real.concat(imaginary).irfft(len(window)) * window) / power.combine("max", 1e-8)


def istft_lookahead(size: int, hop: int) -> int:
    """In frames."""
    return (size // 2 - 1) // hop
