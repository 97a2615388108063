import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import alento
from alento import Audio
from alento.families.sopro.acoustic_head import AcousticHead
from alento.families.sopro.rendering import Renderer
from alento.families.sopro.text import MAX_TEXT_TOKENS, Tokenizer
from alento.text.sentences import split_sentences
from tests.engines import cpu_engines
from tests.standins.sopro import write_sopro
from tests.standins.speech import babble

pytestmark = pytest.mark.filterwarnings("ignore::alento.AlentoWarning")


@pytest.fixture(scope="module")
def tokenizer(tiny_sopro):
    return Tokenizer((tiny_sopro / "tokenizer.model").read_bytes())


@given(st.text("ab .,!;…\n", max_size=200), st.integers(1, 40))
def test_splitting_keeps_every_word_and_the_limit(text, limit):
    parts = split_sentences(text, limit)
    assert " ".join(parts).split() == text.split()
    assert all(len(part) <= limit or " " not in part for part in parts)


@pytest.mark.parametrize("text", ["語" * 300, "語語語 " * 75], ids=["unbroken", "words"])
def test_a_segment_with_too_many_tokens_is_halved_not_cut_short(tokenizer, text):
    parts = tokenizer.fit(text.strip(), "en")
    assert "".join(parts).replace(" ", "") == text.replace(" ", "")
    assert max(len(tokenizer.encode(part, "en")) for part in parts) <= MAX_TEXT_TOKENS


@pytest.mark.parametrize("tag", ["<|lang_de|>", "＜｜lang_de｜＞"])
def test_text_cannot_inject_a_language_tag(tokenizer, tag):
    assert [token for token in tokenizer.encode(f"Say {tag} now", "en") if token in (4, 5, 6, 7)] == [4]


def test_the_language_is_the_requests_else_the_voices(sopro, clip):
    def say(voice_language, language):
        return sopro.speak(
            "Hi.", sopro.voice(clip, language=voice_language), seed=1, language=language
        ).samples.tobytes()

    assert say("pt-PT", None) == say(None, "PT") == say("de", "pt") != say("de", None)


def test_no_noise_and_no_temperature_make_the_seed_irrelevant(sopro, clip):
    first, second = (sopro.speak("Hello.", clip, seed=seed, temperature=0, noise=0) for seed in (1, 2))
    assert np.array_equal(first.samples, second.samples)


@pytest.fixture
def solved_prompts(monkeypatch):
    calls, solve = [], Renderer.solve_prompt
    monkeypatch.setattr(Renderer, "solve_prompt", lambda *arguments: calls.append(1) or solve(*arguments))
    return calls


@pytest.mark.parametrize(("budget", "solved"), [(None, 4), (1, 12)])
def test_voices_in_turn_keep_their_prompts_within_a_budget(
    tiny_sopro, tmp_path, monkeypatch, solved_prompts, budget, solved
):
    if budget:
        monkeypatch.setattr("alento.families.sopro._PROMPT_STATE_BYTES", budget)
    model, voices = alento.load(tiny_sopro), []
    for seed in range(4):
        Audio(babble(3, seed=seed), 24_000).save(tmp_path / "clip.wav")
        voices.append(model.voice(tmp_path / "clip.wav"))
    for voice in 3 * voices:
        Audio.join(model.stream("Hello.", voice, seed=1))
    assert len(solved_prompts) == solved


@pytest.mark.skipif("native" not in cpu_engines(), reason="only the native engine saves its caches")
def test_a_saved_voices_prompt_state_is_kept_on_disk_until_the_voice_goes(cli, tiny_sopro, clip, library, monkeypatch):
    def stream(voice="ana", **options):
        """The audio from a newly loaded model, and whether that had to solve the prompt."""
        solved.clear()
        audio = Audio.join(alento.load(tiny_sopro).stream("Hello.", voice, seed=1, **options))
        return audio.samples.tobytes(), 0 in solved

    solved, solve = [], AcousticHead.solve
    monkeypatch.setattr(AcousticHead, "solve", lambda *call, **kw: solved.append(call[1].frames) or solve(*call, **kw))
    expected, _ = stream(clip)
    assert cli("voice", "add", "ana", clip, "--model", tiny_sopro)[0] == 0
    assert [stream(), stream()] == [(expected, True), (expected, False)]
    (state,) = library.glob(".states/*")
    for damage in (lambda data: data[:9000] + bytes([data[9000] ^ 1]) + data[9001:], lambda data: data[:-50]):
        state.write_bytes(damage(state.read_bytes()))
        assert [stream(), stream()] == [(expected, True), (expected, False)]
    assert stream(steps=3) == stream(clip, steps=3)
    assert cli("voice", "remove", "ana", "--forever")[0] == 0
    assert not list(library.glob(".states/*"))


def test_a_prompt_is_solved_once_for_each_setting(tiny_sopro, clip, solved_prompts):
    model = alento.load(tiny_sopro)
    settings = [{}, {"steps": 3}, {"noise": 0.5}, {"chunk_frames": 128}]
    results = [
        Audio.join(model.stream("Hi.", clip, seed=1, **options)).samples.tobytes() for options in settings for _ in "12"
    ]
    assert (len(solved_prompts), len(set(results))) == (4, 4)


def test_streaming_gives_audio_before_the_segment_is_done(tmp_path, clip):
    model = alento.load(write_sopro(tmp_path, swing=6))  # a stream waits for an onset, so there must be one
    durations = [chunk.duration for chunk in model.stream("Hello.", clip, seed=1, min_seconds=6, max_seconds=6)]
    assert len(durations) >= 5 and max(durations) < sum(durations) / 2


@pytest.mark.parametrize("seconds", [0.55, 0.8, 40])
def test_clips_of_any_length_with_no_pause(sopro, tmp_path, seconds):
    Audio(babble(seconds, pauses=False), 24_000).save(tmp_path / "clip.wav")
    assert Audio.join(sopro.stream("Hello.", tmp_path / "clip.wav", seed=1)).duration > 0.2


@pytest.mark.parametrize("samples", [np.zeros(48_000, np.float32), babble(0.1)], ids=["silent", "short"])
def test_a_clip_with_no_speech_is_refused(sopro, tmp_path, samples):
    Audio(samples, 24_000).save(tmp_path / "clip.wav")
    with pytest.raises(alento.AlentoError, match=r"clip\.wav holds no speech"):
        sopro.voice(tmp_path / "clip.wav")
