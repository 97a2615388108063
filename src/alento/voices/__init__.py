"""Voices: their contents, their file format, the library of saved ones, and the resolver."""
