"""Reads a recording from its bytes, whatever it was called."""

import io
from collections.abc import Iterator

import numpy as np

from alento.arrays import Floats
from alento.errors import InputError

MAX_RATE = 384_000

# Playlists and the like name other files and addresses, so only self-contained formats are opened.
_CONTAINERS = "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav,wv"
_OPTIONS = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}


def decode(recording: bytes, name: str) -> Iterator[tuple[Floats, int]]:
    """Pieces of [channels, time] at the recording's own rate, with that rate. All samples are finite."""
    import av

    decoded = False
    try:
        with av.open(io.BytesIO(recording), "r", options=_OPTIONS, metadata_errors="ignore") as container:
            if not container.streams.audio:
                raise InputError(f"{name} has no sound; give a recording of speech")
            to_float = av.AudioResampler("fltp")
            for packed in container.decode(audio=0):
                if packed.sample_rate > MAX_RATE:
                    raise InputError(f"{name} has a sample rate above {MAX_RATE} Hz; export it at 48000 Hz")
                for frame in to_float.resample(packed):
                    decoded = True
                    samples = np.asarray(frame.to_ndarray(), np.float32)
                    yield np.nan_to_num(samples, nan=0, posinf=0, neginf=0), frame.sample_rate
    except av.FFmpegError as error:
        if not decoded:  # a recording that breaks off is still worth what came before
            remedy = "give a recording in a format such as wav, m4a, mp3, flac, ogg or webm"
            raise InputError(f"{name} is not audio that can be read; {remedy}") from error


def decode_mono(recording: bytes, name: str, max_seconds: float) -> tuple[Floats, int]:
    """The first `max_seconds`, with the channels averaged."""
    pieces, length, rate = [], 0, 0
    for piece, rate in decode(recording, name):
        pieces.append(piece.mean(axis=0))
        length += piece.shape[1]
        if length >= max_seconds * rate:
            break
    if not length:
        raise InputError(f"{name} has no sound; give a recording of speech")
    return np.concatenate(pieces)[: round(max_seconds * rate)], rate
