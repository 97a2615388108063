"""The request pipeline, around a family that follows a script."""

import warnings

import numpy as np
import pytest

from alento import AlentoError, AlentoWarning, Audio
from alento.synthesis.scheduler import SCHEDULER
from tests.unit.scripted import ScriptedFamily, ScriptedTake


def takes_heard(family, text, streaming=False):
    return [round(chunk.samples[0] * 100) for chunk in SCHEDULER.stream(family.request(text, streaming))]


def test_a_faulty_take_is_tried_again_in_silence():
    with warnings.catch_warnings(action="error"):
        assert takes_heard(ScriptedFamily([1, 1, 0, 0]), "one two") == [3, 4]


def test_the_least_bad_take_is_kept_and_reported():
    with pytest.warns(AlentoWarning, match="'one' is bad"):
        assert takes_heard(ScriptedFamily([3, 1, 2]), "one") == [2]


def test_segments_know_where_they_stand():
    takes_heard(family := ScriptedFamily(), "one two three")
    assert [(s.first, s.last) for s in family.segments] == [(True, False), (False, False), (False, True)]


def test_closing_the_stream_ends_the_work():
    chunks = SCHEDULER.stream((family := ScriptedFamily()).request("one two three", streaming=True))
    next(chunks)
    chunks.close()
    assert (list(chunks), len(family.segments)) == ([], 1)


def test_a_stream_holds_a_few_words_until_they_have_passed():
    assert takes_heard(ScriptedFamily([1, 0]), "Yes.", streaming=True) == [2]


def test_a_stream_does_not_hold_a_long_segment():
    with pytest.warns(AlentoWarning, match="is bad"):
        assert takes_heard(ScriptedFamily([1, 0]), "long" * 20, streaming=True) == [1]


@pytest.mark.parametrize("streaming", [False, True])
def test_pauses_are_silences_of_their_own_length(streaming):
    request = ScriptedFamily().request("[pause:2s] one [Pause: 250 ms] two [pause]", streaming)
    samples = Audio.join(SCHEDULER.stream(request)).samples
    assert (np.flatnonzero(samples)[::10].tolist(), len(samples)) == ([2000, 2260], 3270)


def test_what_is_not_a_number_is_never_played():
    family = ScriptedFamily()
    family.take = lambda *_: ScriptedTake("one", np.nan, 0, 10)
    with pytest.raises(AlentoError, match="not a number"):
        takes_heard(family, "one")
