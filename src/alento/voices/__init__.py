"""Voices, the file that keeps one, and the library of saved ones."""
