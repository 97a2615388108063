"""A speaker model for `--speaker-model`, on the weights in the wheel of Resemblyzer (Resemble AI, Apache-2.0)."""

from importlib.metadata import distribution

import numpy as np
import torch
from transformers.audio_utils import mel_filter_bank

from alento.audio.spectra import stft

_weights = torch.load(distribution("Resemblyzer").locate_file("resemblyzer/pretrained.pt"), "cpu")["model_state"]
_network = torch.nn.ModuleDict(
    {"lstm": torch.nn.LSTM(40, 256, 3, batch_first=True), "linear": torch.nn.Linear(256, 256)}
)
_network.load_state_dict({name: _weights[name] for name in _network.state_dict()})
_bands = mel_filter_bank(201, 40, 0, 8000, 16_000, "slaney", "slaney")


@torch.no_grad()
def embed(samples):
    """The mean over windows of 1.6 s, at the level that it was trained on."""
    samples = np.resize(samples * 10 ** (-30 / 20) / samples.std(), max(len(samples), 25_600))
    mel = torch.tensor(np.abs(stft(samples, np.hanning(401)[:-1], 400, 160)) ** 2 @ _bands, dtype=torch.float32)
    _, (states, _) = _network["lstm"](mel.unfold(0, 160, 40).transpose(1, 2))
    return torch.nn.functional.normalize(_network["linear"](states[-1]).relu()).mean(0)
