"""audio.cpp's words, in Alento's."""
