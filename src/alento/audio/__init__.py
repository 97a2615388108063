"""Samples: reading, writing, playing and measuring them."""
