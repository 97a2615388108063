"""Piper's voices with several speakers."""

import numpy as np
import onnxruntime
import pytest
from piper import PiperVoice, SynthesisConfig
from wyoming.tts import Synthesize, SynthesizeVoice

import alento
from tests.serving import Server
from tests.standins.piper import write_piper

VOICE = "en_GB-many-low"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = write_piper(
        tmp_path_factory.mktemp("speakers"), VOICE, speakers=["p239", "Ana", "0"], default_speaker_id=1
    )
    write_piper(folder, "en_US-crowd-low", speakers=[f"s{number}" for number in range(904)])
    write_piper(folder, "own", speakers=["a", "b"])
    write_piper(folder, "take#2")
    return write_piper(folder)


@pytest.fixture(scope="module")
def model(folder):
    return alento.load(folder)


@pytest.fixture
def speaker_ids(monkeypatch):
    """What each run of a Piper graph got as its speaker."""
    given, run = [], onnxruntime.InferenceSession.run

    def spy(session, outputs, feed):
        given.append(feed["sid"].tolist() if "sid" in feed else None)
        return run(session, outputs, feed)

    monkeypatch.setattr(onnxruntime.InferenceSession, "run", spy)
    return given


@pytest.mark.parametrize(
    ("speaker", "number"), [("", None), ("#p239", 0), ("#P239", 0), ("#Ana", 1), ("#1", 1), ("#2", 2), ("#0", 2)]
)
def test_the_network_gets_the_speaker_as_it_does_from_piper(model, folder, speaker_ids, speaker, number):
    model.speak("Yes.", VOICE + speaker)
    list(PiperVoice.load(folder / f"{VOICE}.onnx").synthesize("Yes.", SynthesisConfig(speaker_id=number)))
    assert speaker_ids == 2 * [[1 if number is None else number]]


def test_a_folders_voices_may_have_any_name(model, speaker_ids):
    model.speak_batch(["Yes."] * 3, ["own#b", "take#2", "en_US-tiny-low#0"])
    assert speaker_ids == [[1], None, None]


@pytest.mark.parametrize(
    ("voice", "complaint"),
    [
        *((f"{VOICE}#{who}", "a number from 0 to 2, or a name: p239, Ana, 0$") for who in ("bob", "3", "-1", "")),
        ("en_US-crowd-low#x", "0 to 903.*s119, and 784 more that en_US-crowd-low.onnx.json lists"),
        ("en_US-tiny-low#1", "only one speaker"),
    ],
)
def test_an_unknown_speaker_is_an_error_that_lists_them(model, voice, complaint):
    with pytest.raises(alento.AlentoError, match=complaint):
        model.voice(voice)


def test_a_saved_voice_and_a_batch_keep_their_speakers(cli, folder, speaker_ids, tmp_path):
    assert cli("voice", "add", "ana", f"{VOICE}#2", "--model", folder)[0] == 0
    (rows := tmp_path / "r.csv").write_text(f"text,voice\nYes.,ana\nYes.,{VOICE}#p239\n")
    assert cli("batch", rows, "--model", folder)[0] == 0
    assert speaker_ids == [[2], [0]]


def test_the_server(folder):
    with Server("--model", folder, "--voice", f"{VOICE}#p239", "--wyoming-port", 0) as server:
        default, first, second = (server.say(voice=name).content for name in ("alloy", f"{VOICE}#p239", f"{VOICE}#1"))
        assert default == first != second and np.frombuffer(second, "<i2").any()
        assert "p239, Ana" in server.say(voice=f"{VOICE}#bob").json()["error"]["message"]
        (error,) = server.wyoming(Synthesize("Yes.", SynthesizeVoice(VOICE, speaker="bob")), until="error")
        assert "no speaker 'bob'" in error.data["text"]
        assert server.wyoming(Synthesize("Yes.", SynthesizeVoice(VOICE, speaker="Ana")), until="audio-stop")[1].payload
