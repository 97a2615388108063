"""What a check finds, and what a family brings to be checked by."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from alento.arrays import Floats
from alento.casting import Found
from alento.engines.engine import MIN_SNR_DB, snr_db
from alento.voices.contents import Contents

Status: TypeAlias = Literal["ok", "note", "FAILED"]


@dataclass(frozen=True)
class Finding:
    status: Status
    subject: str
    detail: str


@dataclass(frozen=True)
class Proofs:
    hashes: Mapping[str, str] = field(
        default_factory=dict
    )  # from the first 16 digits of a SHA-256 to where it was seen
    known_answers: Callable[[Any], Iterator[Finding]] = lambda family: iter(())
    precision: Callable[[Any, Any, Contents], Iterator[Finding]] = lambda exact, rounded, voice: iter(())
    test_voice: Callable[[], Found | None] = lambda: None  # None: the family's default
    brief: Mapping[str, object] = field(default_factory=dict)  # options that keep a model from running on


def graded(good: bool, tolerable: bool) -> Status:
    return "ok" if good else "note" if tolerable else "FAILED"


def not_known(subject: str) -> Finding:
    return Finding("note", subject, "skipped: the known answer is for other files than these")


def same_ids(subject: str, found: list[list[int]], known: list[list[int]]) -> Finding:
    wrong = [f"{ours}, not {theirs}" for ours, theirs in zip(found, known, strict=True) if ours != theirs]
    return Finding("FAILED", subject, wrong[0]) if wrong else Finding("ok", subject, "as published")


def checked_stage(subject: str, reduced: bool, exact: Floats, rounded: Floats) -> Finding:
    """Of a stage that the first load keeps in f32 if fewer bits spoil it."""
    if not reduced:
        return Finding("note", subject, f"kept in f32, which is slower: fewer bits gave under {MIN_SNR_DB:.0f} dB SNR")
    snr = snr_db(exact, rounded)
    return Finding(graded(snr >= MIN_SNR_DB, snr >= MIN_SNR_DB - 10), subject, f"{snr:.1f} dB SNR against f32")
