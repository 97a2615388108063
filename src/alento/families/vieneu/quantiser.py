"""The codec's residual quantiser: between its latent vectors and frames of codes."""

from functools import partial

import numpy as np

from alento.arrays import Floats, Ints
from alento.checkpoints.weights import Weights
from alento.families.vieneu.config import QuantiserConfig
from alento.nn.ops import Network, Value


def _weight_normed(w: Weights) -> tuple[Floats, Floats]:
    lengths, directions = ((w / f"parametrizations.weight.original{part}").read()[..., 0] for part in "01")
    return lengths * directions / (directions * directions).sum(1)[:, None] ** 0.5, (w / "bias").read()


def codebooks(w: Weights, config: QuantiserConfig) -> Floats:
    """[codebooks, codes, codebook_dim]."""
    return np.stack([(w / "quantizers" / book / "codebook").weight for book in range(config.num_quantizers)])


def quantise(w: Weights, config: QuantiserConfig, latents: Floats) -> Ints:
    """[frames, codebooks]. The nearest entry is found by angle, but it is the raw entry that is subtracted."""

    def apply(x: Floats, w: Weights) -> Floats:
        weight, bias = _weight_normed(w)
        y: Floats = np.einsum("ti,oi->to", x, weight) + bias
        return y

    residual, codes = apply(latents, w / "input_proj"), []
    for book, entries in enumerate(codebooks(w, config)):
        directions = entries / np.linalg.norm(entries, axis=1, keepdims=True)
        codes.append(np.einsum("td,cd->tc", apply(residual, w / "quantizers" / book / "in_proj"), directions).argmax(1))
        residual = residual - apply(entries[codes[-1]], w / "quantizers" / book / "out_proj")
    return np.stack(codes, axis=1)


def latent_network(w: Weights, config: QuantiserConfig) -> Network:
    """A frame's codebook entries, side by side, to its latent vector."""
    inputs = {"entries": config.num_quantizers * config.codebook_dim}
    return Network("codec-latents", partial(_latents, config), w, inputs)


def _latents(config: QuantiserConfig, w: Weights, entries: Value) -> Value:
    dim = config.codebook_dim
    first, *rest = (
        entries[..., book * dim : (book + 1) * dim].affine(*_weight_normed(w / "quantizers" / book / "out_proj"))
        for book in range(config.num_quantizers)
    )
    return sum(rest, first).affine(*_weight_normed(w / "output_proj"))
