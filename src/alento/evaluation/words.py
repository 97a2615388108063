"""The word error rate."""

import unicodedata

import jiwer
import regex


def words_of(text: str) -> list[str]:
    """Split a text into words as Seed-TTS-eval does: in lower case, and with no punctuation but apostrophes."""
    return regex.sub(r"[^\w\s']|_", "", unicodedata.normalize("NFC", text).lower().replace("’", "'")).split()


def word_error_rate(meant: str, heard: str) -> float:
    """Return the words changed, dropped or added, for each word that was meant."""
    expected, found = words_of(meant), words_of(heard)
    return jiwer.wer(" ".join(expected), " ".join(found)) if expected else float(len(found))
