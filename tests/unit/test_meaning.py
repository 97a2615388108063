"""Whatever the rules make of a text, every digit, sign and negation in it must show in what is said.

These tests know no reading. They change one thing in the text, and require that the words change too.
"""

import random
import re

import pytest

from alento import spoken_form
from alento.text.spoken import LANGUAGES
from alento.text.spoken.lexicons.english import NUMBERED_THINGS

FORMS = """
    9 99 999 9999 99999 999999 9999999999 9.9 9,99 9.999 9,999 99/99 9/9 9/99 99/9999 9/9/99 99.99.9999 9999-99-99 9:99
    99:99 9:99:99 9:9 9-9 99-99 999-9999 9999-99 9-9-9 99.99 9.9.9 9h99 99h 9m99 $9 $9.99 9,99€ £99m $9-$99 $9.99-$9.99
    9k 9m 99s 9990s 9g 9kg 9kg-99kg 9% 9%-99% 99°C 9° 9th 9e 9º 9. 9^9 9x9 9*9 #99 *99# 9+9=99 A9B99C v9.99 9'9"
    099_999_9999 +99_999_999_999 9_9/9 9_999 9_-_9 9999-99-99T99:99:99+99:99 9pm 9:99am 9h_99m
""".split()
SIGNS = ["-{}", "−{}", "+{}", "±{}", "<{}", "x > {}", "≤{}", ">={}", "x != {}", "~{}", "√{}", "{} %", "{} €", "{} ‰"]
NEGATIONS = {
    "en": ["no", "No.", "no.", "not", "never", "don't"],
    "de": ["nicht", "kein", "Nein.", "nie"],
    "fr": ["pas", "Non.", "jamais", "sans"],
    "pt": ["não", "Não.", "nunca", "sem"],
    "vi": ["không", "chưa", "chẳng", "đừng"],
}
TEXTS = 600  # for each language and property


def cue_words(language):
    cues = vars(LANGUAGES[language].cues).values()
    lexicon = LANGUAGES[language].lexicon
    cued = {word for cue in cues for word in cue.whole if word.replace(" ", "").isalpha()}
    return sorted(cued | {*lexicon.months, *lexicon.short_months, *lexicon.function_words})


def sentences(language):
    """Each as the words before a number, the number, and the words after it."""
    rng, words = random.Random(language), cue_words(language)
    for _ in range(TEXTS):
        number = re.sub("9", lambda _: rng.choice("00112345567889"), rng.choice(FORMS)).replace("_", " ")
        yield (
            rng,
            " ".join(rng.sample(words, rng.randint(1, 2))),
            number,
            " ".join(rng.sample(words, rng.randint(0, 2))),
        )


def said(language, *parts):
    return re.findall(r"\w+", spoken_form(" ".join(parts), language).lower())


@pytest.mark.parametrize("language", LANGUAGES)
def test_another_digit_gives_other_words(language):
    for rng, before, number, after in sentences(language):
        place = rng.choice([digit.start() for digit in re.finditer(r"\d", number)])
        other = number[:place] + rng.choice("0123456789".replace(number[place], "")) + number[place + 1 :]
        assert said(language, before, number, after) != said(language, before, other, after), (
            before,
            number,
            other,
            after,
        )


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_sign_is_never_dropped(language):
    for rng, before, number, after in sentences(language):
        signed = (sign := rng.choice(SIGNS)).format(number)
        if number[0] in "0123456789$£":
            unsigned = "x " * sign.startswith("x") + number
            assert said(language, before, signed, after) != said(language, before, unsigned, after), (
                before,
                signed,
                after,
            )


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_negation_is_said_as_it_was_written(language):
    names_things = LANGUAGES["en"].cues.label.whole | NUMBERED_THINGS.whole
    for rng, before, number, after in sentences(language):
        negation = rng.choice(NEGATIONS[language])
        opening = "" if negation[0].isupper() else before
        if negation == "no." and opening.split()[-1] in names_things:  # as in "room no. 4"
            continue
        words, wanted = said(language, opening, negation, number, after), re.findall(r"\w+", negation.lower())
        assert wanted[0] in words, (opening, negation, number, after)


def test_every_language_has_the_same_terms():
    assert len({frozenset(language.terms) for language in LANGUAGES.values()}) == 1
