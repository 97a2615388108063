"""Compatibility with audio.cpp: its command line, its option names and its server config."""
