"""Training Sopro: data, losses and stages, over the very networks that synthesis runs. See docs/training.md."""
