"""The word error rate."""

import unicodedata

import regex


def words_of(text: str) -> list[str]:
    """As Seed-TTS-eval has them: in lower case, and with no punctuation but apostrophes."""
    return regex.sub(r"[^\w\s']|_", "", unicodedata.normalize("NFC", text).lower().replace("’", "'")).split()


def word_error_rate(meant: str, heard: str) -> float:
    """Words changed, dropped or added, for each word that was meant."""
    expected, found = words_of(meant), words_of(heard)
    costs = list(range(len(found) + 1))
    for row, word in enumerate(expected, 1):
        above, costs = costs, [row]
        for column, other in enumerate(found):
            costs.append(min(above[column] + (word != other), above[column + 1] + 1, costs[-1] + 1))
    return costs[-1] / max(1, len(expected))
