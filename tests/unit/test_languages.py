"""Telling a text's language, well enough to choose a voice by."""

import unicodedata
from pathlib import Path

import pytest

from alento.text.languages import detect_language, peek_opening

CASES = Path(__file__).parents[1] / "cases" / "languages"


@pytest.mark.parametrize(("name", "least_right"), [("tuning", 174), ("held-out", 151)])
def test_no_short_line_gets_a_wrong_foreign_voice_and_most_get_their_own(name, least_right):
    lines = [line.split("\t") for line in (CASES / f"{name}.tsv").read_text(encoding="utf-8").splitlines()]
    chosen = [(text, code, detect_language(text) or "en") for code, text in lines]
    assert [(text, voice) for text, code, voice in chosen if voice not in (code, "en")] == []
    assert sum(code == voice for _, code, voice in chosen) >= least_right


@pytest.mark.parametrize(
    ("text", "language"),
    [
        *((text, "vi") for text in ("Xin chào", "Dạ", "DẠ", "XIN CHÀO", unicodedata.normalize("NFD", "Cảm ơn"))),
        *((text, "pt") for text in ("Olá", "Não", "**Não**, obrigado.", "<speak>Bom dia</speak>")),
        *((text, "fr") for text in ("Voilà", "Ça va", "J’ai soif")),
        ("I met Nguyễn today", "en"),
        ("Danke [pause 2s] https://example.com/the/way/to/it", "de"),
    ],
)
def test_a_word_or_two_can_be_enough(text, language):
    assert detect_language(text) == language


@pytest.mark.parametrize(
    "text", ["", "42", "Nguyễn", "Nguyễn Văn Đức", "Đoković", "ALS", "MIT?", "C'mon", "Oi!", "Bravo", "www.bom-dia.com"]
)
def test_names_and_borrowed_words_choose_no_foreign_voice(text):
    assert detect_language(text) in (None, "en")


@pytest.mark.parametrize(
    ("text", "until_detected", "expected"),
    [
        ("Danke, das reicht. Bis dann.", True, "Danke,"),
        ("OK, das reicht. Bis dann.", True, "OK, das reicht."),
        ("OK, das reicht. Bis dann.", False, "OK,"),
        ("OK. Das reicht.", True, "OK."),
        ("1. Guten Morgen, Anna.", True, "1. Guten Morgen,"),
        ("hm, " * 100, True, "hm, " * 15),
    ],
)
def test_a_stream_waits_for_a_clause_or_at_most_a_short_sentence(text, until_detected, expected):
    characters = iter(text)
    opening, fragments = peek_opening(characters, until_detected)
    assert (opening, characters.__length_hint__()) == (expected, len(text) - len(expected))
    assert "".join(fragments) == text


def test_half_a_word_decides_nothing():
    assert peek_opening(["Hm, ja", "m!"], until_detected=True)[0] == "Hm, jam!"
