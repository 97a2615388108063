"""The pipeline, around a narrator that follows a script."""

import warnings
from dataclasses import dataclass

import numpy as np
import pytest

from alento import AlentoWarning, Audio
from alento.families.contract import Fault, Segment
from alento.families.options import Options
from alento.narration import narrate


@dataclass
class ScriptedTake:
    number: int
    severity: float

    def fault(self):
        return Fault("is bad", self.severity) if self.severity else None

    def audio(self):
        yield np.full(10, self.number / 100, np.float32)


class ScriptedNarrator:
    sample_rate, language, languages = 1000, "en", ("en",)

    def __init__(self, severities, **options):
        self.options, self.segments, self._severities = Options(**options), [], severities

    def split(self, text):
        return [Segment(word) for word in text.split()]

    def take(self, segment, rng):
        self.segments.append(segment)
        return ScriptedTake(len(self.segments), self._severities[len(self.segments) - 1])


def takes_heard(narrator, text, live=False):
    return [round(chunk.samples[0] * 100) for chunk in narrate(narrator, text, live)]


def test_a_faulty_take_is_tried_again_in_silence():
    with warnings.catch_warnings(action="error"):
        assert takes_heard(ScriptedNarrator([1, 1, 0, 0]), "one two") == [3, 4]


def test_the_least_bad_take_is_kept_and_reported():
    with pytest.warns(AlentoWarning, match="'one' is bad"):
        assert takes_heard(ScriptedNarrator([3, 1, 2]), "one") == [2]


def test_segments_know_where_they_stand():
    takes_heard(narrator := ScriptedNarrator([0] * 3), "one two three")
    assert [(s.first, s.last) for s in narrator.segments] == [(True, False), (False, False), (False, True)]


def test_closing_the_stream_ends_the_work():
    chunks = narrate(narrator := ScriptedNarrator([0] * 3), "one two three", live=True)
    next(chunks)
    chunks.close()
    assert (list(chunks), len(narrator.segments)) == ([], 1)


def test_a_stream_holds_a_few_words_until_they_have_passed():
    assert takes_heard(ScriptedNarrator([1, 0]), "Yes.", live=True) == [2]


def test_a_stream_does_not_hold_a_long_segment():
    with pytest.warns(AlentoWarning, match="is bad"):
        assert takes_heard(ScriptedNarrator([1, 0]), "long" * 20, live=True) == [1]


@pytest.mark.parametrize("live", [False, True])
def test_pauses_are_silences_of_their_own_length(live):
    samples = Audio.join(narrate(ScriptedNarrator([0, 0]), "[pause:2s] one [Pause: 250 ms] two [pause]", live)).samples
    assert (np.flatnonzero(samples)[::10].tolist(), len(samples)) == ([2000, 2260], 3270)


def test_what_is_not_a_number_is_never_played():
    narrator = ScriptedNarrator([])
    narrator.take = lambda *_: ScriptedTake(np.nan, 0)
    assert takes_heard(narrator, "one") == [0]
