"""What both families do about a take that is too long, too short or too loud."""

import numpy as np
import pytest

import alento
from alento import AlentoWarning, Audio
from alento.families.sopro.language_model import LanguageModel
from alento.families.sopro.rendering import Renderer
from alento.families.sopro.text import Tokenizer
from tests.measures import words
from tests.standins.sopro import write_sopro
from tests.standins.vieneu import write_vieneu

GLASSES = "Please bring my glasses from the kitchen."


@pytest.fixture(scope="module")
def endless(tmp_path_factory):
    return alento.load(write_sopro(tmp_path_factory.mktemp("endless"), end_bias=-50))


@pytest.fixture
def lengths(monkeypatch):
    """Sopro's takes have as many tokens as this list says, in turn."""
    planned = []

    def prefill(_, rows):
        for row in rows:
            row.tokens, row.finished = [index % 50 for index in range(min(planned.pop(0), row.longest))], True

    monkeypatch.setattr(LanguageModel, "prefill", prefill)
    return planned


def test_a_runaway_is_capped_by_its_text_unless_the_caller_says_otherwise(endless, clip, monkeypatch):
    rendered, render = [], Renderer.offline
    monkeypatch.setattr(Renderer, "offline", lambda *call: rendered.append(len(call[3]) / 23.4375) or render(*call))
    with pytest.warns(AlentoWarning, match="length limit"):
        endless.speak("Oh, nice one!", clip, seed=1)
        endless.speak("Oh, nice one!", clip, seed=1, max_seconds=16, retries=0)
    assert rendered == pytest.approx([2.5 + 9 / 4, 16], abs=0.05)  # seconds, before the silence is trimmed


def test_a_slow_speaker_is_not_cut_off(sopro, clip, lengths, recwarn):
    lengths.append(int(45 * 23.4))  # 5 letters a second
    sopro.speak(" ".join([GLASSES] * 7), clip)
    assert not lengths and not recwarn  # one take, which reached no cap


@pytest.mark.parametrize("word", ["Non.", "Merci.", "Yes.", "Sim.", "Danke."])
def test_a_one_word_reply_that_runs_on_is_never_sent(sopro, clip, lengths, recwarn, word):
    lengths += [1000, 0, 20]
    assert Audio.join(sopro.stream(word, clip)).duration < 1
    assert not lengths and not recwarn


def test_a_fraction_of_a_second_is_retried_and_then_reported(sopro, clip, lengths):
    lengths += [5, 12, 4]
    with pytest.warns(AlentoWarning, match="too short for its words"):
        assert sopro.speak(GLASSES, clip).duration > 0.25
    assert not lengths


@pytest.mark.filterwarnings("ignore::alento.AlentoWarning")
def test_every_word_reaches_sopro_with_its_language(sopro, clip, monkeypatch):
    seen, encode = {}, Tokenizer.encode
    monkeypatch.setattr(Tokenizer, "encode", lambda self, *call: seen.update([call]) or encode(self, *call))
    text = " ".join(f"Il a plu {day}, et il a plu encore." for day in ["lundi", "mardi", "jeudi"]) + " C'est le 2e."
    sopro.speak(text, clip, text_chunk_size=40, max_seconds=0.2, retries=0)
    assert (words(" ".join(seen)), set(seen.values())) == (words(text.replace("2e", "deuxième")), {"fr"})


def test_vieneu_reports_a_take_that_stops_short(tiny_vieneu, clip):
    with pytest.warns(AlentoWarning, match="too short"):
        alento.load(tiny_vieneu).speak("một hai ba bốn năm " * 10, clip, seed=1)


def test_vieneu_takes_the_callers_cap(tmp_path, clip):
    model = alento.load(write_vieneu(tmp_path, ends=False))
    with pytest.warns(AlentoWarning, match="length limit"):
        own, given = (model.speak("Vâng.", clip, retries=0, max_tokens=cap).duration for cap in (None, 40))
    assert given / own == pytest.approx(40 / 13)


@pytest.mark.parametrize("text", ["...", "—", "🙂"])
def test_nothing_to_say_is_a_short_silence(family, text):
    audio = alento.load(family[0]).speak(text, family[1])
    assert 0 < audio.duration < 0.5 and not audio.samples.any()


@pytest.mark.filterwarnings("ignore::alento.AlentoWarning")
@pytest.mark.parametrize("speed", [0.25, 1, 4])
def test_a_pause_keeps_its_length_at_any_speed(family, speed):
    audio = alento.load(family[0]).speak("[pause:2s] Good evening.", family[1], speed=speed, seed=1)
    assert np.flatnonzero(audio.samples)[0] / audio.sample_rate == pytest.approx(2, abs=0.2)
