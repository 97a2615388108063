"""The results of `alento verify`'s checks, and the checks that a family can supply."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from alento.arrays import Floats
from alento.engines.engine import MIN_SNR_DB, snr_db
from alento.voices.contents import Contents
from alento.voices.resolver import LoadedVoice

Status: TypeAlias = Literal["ok", "note", "FAILED"]


@dataclass(frozen=True)
class Finding:
    status: Status
    subject: str
    detail: str


@dataclass(frozen=True)
class FamilyChecks:
    """A family's own checks. The callables are given loaded models of that family."""

    # From the first 16 digits of a file's SHA-256 to where it was published.
    hashes: Mapping[str, str] = field(default_factory=dict)
    known_answers: Callable[[Any], Iterator[Finding]] = lambda family: iter(())
    precision: Callable[[Any, Any, Contents], Iterator[Finding]] = lambda exact, rounded, voice: iter(())
    test_voice: Callable[[], LoadedVoice | None] = lambda: None  # None: the family's default
    length_limit: Mapping[str, object] = field(default_factory=dict)  # options that keep a model from running on


def grade(good: bool, tolerable: bool) -> Status:
    return "ok" if good else "note" if tolerable else "FAILED"


def skipped(subject: str) -> Finding:
    return Finding("note", subject, "skipped: the known answer is for other files than these")


def compare_ids(subject: str, found: list[list[int]], known: list[list[int]]) -> Finding:
    wrong = [f"{ours}, not {theirs}" for ours, theirs in zip(found, known, strict=True) if ours != theirs]
    return Finding("FAILED", subject, wrong[0]) if wrong else Finding("ok", subject, "as published")


def compare_stage(subject: str, reduced: bool, exact: Floats, rounded: Floats) -> Finding:
    """Grade by its SNR a stage that the first load keeps in f32 if fewer bits spoil it."""
    if not reduced:
        return Finding("note", subject, f"kept in f32, which is slower: fewer bits gave under {MIN_SNR_DB:.0f} dB SNR")
    snr = snr_db(exact, rounded)
    return Finding(grade(snr >= MIN_SNR_DB, snr >= MIN_SNR_DB - 10), subject, f"{snr:.1f} dB SNR against f32")
