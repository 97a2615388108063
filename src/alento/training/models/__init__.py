"""Sopro's networks as batched, trainable models, and the extra networks that only training has."""
