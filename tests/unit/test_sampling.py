import numpy as np
import pytest

from alento.nn.sampling import NO_TOKEN, Sampler

SHARES = np.array([0.1, 0.4, 0.05, 0.3, 0.15])
LOGITS = np.log(SHARES).astype(np.float32)


@pytest.mark.parametrize(
    ("sampler", "weights"),
    [
        (Sampler(1, 0, 1), SHARES),
        (Sampler(0.5, 100, 1), SHARES**2),
        (Sampler(1, 2, 1), [0, 0.4, 0, 0.3, 0]),
        (Sampler(1, 0, 0.75), [0, 0.4, 0, 0.3, 0.15]),
        (Sampler(1, 3, 0.8), [0, 0.4, 0, 0.3, 0]),  # top_p is a share of what top_k has kept
        (Sampler(1, 0, 0), [0, 1, 0, 0, 0]),
        (Sampler(0, 0, 1), [0, 1, 0, 0, 0]),
    ],
)
def test_how_often_each_token_is_drawn(sampler, weights):
    picks = [sampler.pick(LOGITS, draw) for draw in np.arange(2000) / 2000]
    np.testing.assert_allclose(np.bincount(picks, minlength=5) / 2000, weights / np.sum(weights), atol=1e-3)


def test_a_forbidden_token_is_never_drawn():
    assert Sampler(5, 0, 1).pick(np.array([-np.inf, 0, -np.inf], np.float32), 1 - 1e-16) == 1


def test_nothing_is_drawn_from_logits_that_are_not_numbers():
    assert Sampler(1, 0, 1).pick(np.array([0, np.nan], np.float32), 0.5) == NO_TOKEN
