"""Compare ways to tell the language of a short line: python benchmarks/languages.py FILE.tsv

It needs `lingua-language-detector` and `py3langid`. A line of the file is a language's code, a tab and a text.
"""

import sys
import time
from pathlib import Path

CODES = ("en", "pt", "fr", "de", "vi")
THRESHOLDS = (0, 0.5, 0.7, 0.9, 0.99)  # of a library's confidence, under which it counts as unsure


def alento():
    from alento.text.languages import detect_language

    return lambda text: (detect_language(text), 1)


def lingua():
    from lingua import IsoCode639_1, LanguageDetectorBuilder

    detector = LanguageDetectorBuilder.from_iso_codes_639_1(*map(IsoCode639_1.from_str, CODES)).build()

    def guess(text):
        best = detector.compute_language_confidence_values(text)[0]
        return best.language.iso_code_639_1.name.lower(), best.value

    return guess


def py3langid():
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(CODES)
    return identifier.classify


def report(name, lines, guesses):
    """An unsure guess leaves the default voice, which is right for English."""
    pairs = [(code, guess) for (code, _), guess in zip(lines, guesses, strict=True)]
    right = sum(code == (guess or "en") for code, guess in pairs)
    wrong = [code for code, guess in pairs if guess not in (code, None, "en")]
    print(f"  {name}: right voice {right} of {len(pairs)}, wrong foreign voice {len(wrong)}", end=", ")
    print(f"of which English lines {wrong.count('en')}")


def main():
    lines = [line.split("\t") for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()]
    for load in (alento, lingua, py3langid):
        started = time.perf_counter()
        guess = load()
        guess("See you soon")
        print(f"{load.__name__}: first answer after {(time.perf_counter() - started) * 1000:.0f} ms")
        guesses = [guess(text) for _, text in lines]
        for least in THRESHOLDS[:1] if load is alento else THRESHOLDS:
            report(f"confidence {least}", lines, [code if sureness >= least else None for code, sureness in guesses])


if __name__ == "__main__":
    main()
