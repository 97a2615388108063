"""Single-file models, in audio.cpp's layout."""
