"""With no voice named, the text's language chooses one, in every front."""

import json
import wave

import pytest
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop

import alento
from tests.serving import Server
from tests.standins.piper import write_piper
from tests.unit.test_server_streams import reply, send

pytestmark = pytest.mark.filterwarnings("error:the text seems")

GERMAN = "Guten Morgen, ich habe heute keine Zeit und bin nicht zu Hause."
FRENCH = "Bonjour, je ne suis pas à la maison et nous avons le temps."
ENGLISH_VOICE, FRENCH_VOICE, GERMAN_VOICE = "en_US-ljspeech-medium", "fr_FR-siwis-medium", "de_DE-thorsten-medium"
RATES = {ENGLISH_VOICE: 22_050, FRENCH_VOICE: 16_000, GERMAN_VOICE: 8_000}  # by which a voice can be told


@pytest.fixture(scope="module")
def voices(tmp_path_factory):
    folder = tmp_path_factory.mktemp("voices")
    for name, rate in RATES.items():
        write_piper(folder, name, rate)
    return folder


@pytest.fixture(scope="module")
def offline(tmp_path_factory):
    """The environment of a machine with no network, which has the English and the French stock voice."""
    cache = tmp_path_factory.mktemp("hub")
    snapshot = cache / "models--rhasspy--piper-voices" / "snapshots" / ("0" * 40)
    write_piper(snapshot / "en/en_US/ljspeech/medium", ENGLISH_VOICE)
    write_piper(snapshot / "fr/fr_FR/siwis/medium", FRENCH_VOICE, RATES[FRENCH_VOICE])
    return {"HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": "1"}


@pytest.fixture
def offline_cli(cli, offline, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", offline["HF_HUB_CACHE"])
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    return cli


@pytest.fixture(scope="module")
def offline_server(offline, tiny_vieneu):
    with Server("--model", tiny_vieneu, "--wyoming-port", 0, **offline) as running:
        yield running


def rate_of(path):
    with wave.open(str(path)) as file:
        return file.getframerate()


def test_the_library(voices):
    model, texts = alento.load(voices), ["Danke.", "Ça va", "Hello.", "OK"]
    expected = [RATES[name] for name in (GERMAN_VOICE, FRENCH_VOICE, ENGLISH_VOICE, ENGLISH_VOICE)]
    assert [model.speak(text).sample_rate for text in texts] == expected
    assert [audio.sample_rate for audio in model.speak_batch(texts)] == expected
    assert [next(model.stream(iter(text))).sample_rate for text in texts] == expected


def test_a_stream_reads_no_text_before_it_is_asked_for_audio_and_then_only_the_start(voices):
    model, words = alento.load(voices), iter([f"{word} " for word in GERMAN.split()] * 5)
    with pytest.raises(alento.AlentoError, match="unknown option"):
        model.stream(words, sped=2)
    chunks, count = model.stream(words), words.__length_hint__()
    assert count == 5 * len(GERMAN.split())
    assert next(chunks).sample_rate == RATES[GERMAN_VOICE]
    assert words.__length_hint__() > count - len(GERMAN.split())


def test_what_was_asked_for_is_never_swapped(voices, tiny_stock):
    model = alento.load(voices)
    assert model.speak(GERMAN, ENGLISH_VOICE).sample_rate == RATES[ENGLISH_VOICE]
    assert model.speak(GERMAN, language="fr").sample_rate == RATES[FRENCH_VOICE]
    with pytest.warns(alento.AlentoWarning, match="seems to be in 'de'.*en_US-tiny-low speaks it"):
        alento.load(tiny_stock).speak(GERMAN)


@pytest.mark.parametrize(
    ("command", "file", "contents"),
    [
        ("speak --file", "t.txt", "{}"),
        ("book", "t.txt", "{}"),
        ("dub", "t.srt", "1\n00:00:00,000 --> 00:00:09,000\n{}\n"),
    ],
)
def test_a_command_uses_the_languages_voice_or_asks_for_it(offline_cli, tmp_path, command, file, contents):
    arguments = [*command.split(), path := tmp_path / file, "--out", out := tmp_path / "o.wav"]
    path.write_text(contents.format(GERMAN), encoding="utf-8")
    status, _, complaint = offline_cli(*arguments)
    assert status == 1 and f"needs the voice {GERMAN_VOICE}" in complaint and not out.exists()
    path.write_text(contents.format(FRENCH), encoding="utf-8")
    assert (offline_cli(*arguments)[0], rate_of(out)) == (0, RATES[FRENCH_VOICE])


def test_each_row_of_a_batch_has_its_own_language(cli, voices, tmp_path):
    (rows := tmp_path / "r.txt").write_text("Danke.\nThanks.\nMerci.\nOK\n")
    assert cli("batch", rows, "--model", voices, "--out", tmp_path)[0] == 0
    expected = [RATES[name] for name in (GERMAN_VOICE, ENGLISH_VOICE, FRENCH_VOICE, ENGLISH_VOICE)]
    assert [rate_of(path) for path in sorted(tmp_path.glob("*.wav"))] == expected


@pytest.mark.parametrize("text", ["Xin chào", "Dạ"])
def test_the_command_sends_short_vietnamese_to_vieneu(cli, tiny_vieneu, monkeypatch, tmp_path, text):
    load, folders = alento.internal.load_family, {"vieneu": tiny_vieneu}
    monkeypatch.setattr("alento.internal.load_family", lambda model, runtime: load(folders[model], runtime))
    arguments = ["--set", "max_tokens=3", "--metrics", "--out", tmp_path / "o.wav"]
    assert "model vieneu" in cli("speak", text, *arguments)[2]


@pytest.mark.parametrize("stream_format", ["audio", "sse"])
def test_http(offline_server, stream_format):
    def say(text, **fields):
        response = offline_server.say(text, stream_format=stream_format, **fields)
        assert response.status_code == 200
        return response.content

    assert say(FRENCH) == say(FRENCH, voice=FRENCH_VOICE) != say(FRENCH, voice=ENGLISH_VOICE)
    assert say("Xin chào") == say("Xin chào", model="vieneu")
    assert say("I met Nguyễn today") == say("I met Nguyễn today", voice=ENGLISH_VOICE)
    assert GERMAN_VOICE in offline_server.say(GERMAN, stream_format=stream_format).json()["error"]["message"]


def test_the_websocket(offline_server):
    def say(text, **settings):
        with offline_server.socket() as socket:
            send(socket, "start", seed=1, **settings)
            for character in text:
                send(socket, "text", text=character)
            send(socket, "end")
            return reply(socket)

    french = "OK, je suis là."
    assert say(french) == say(french, voice=FRENCH_VOICE) != say(french, voice=ENGLISH_VOICE)
    assert say("Dạ") == say("Dạ", model="vieneu")
    assert GERMAN_VOICE in json.dumps(say(GERMAN)[1])


def test_wyoming(offline_server):
    streamed = [SynthesizeStart(), *(SynthesizeChunk(f"{word} ") for word in GERMAN.split()), SynthesizeStop()]
    for messages in ([Synthesize(GERMAN)], streamed):
        (error,) = offline_server.wyoming(*messages, until="error")
        assert GERMAN_VOICE in error.data["text"]
    by_vieneu = 'alento_audio_seconds_total{model="vieneu"}'
    before = offline_server.metric(by_vieneu)
    offline_server.wyoming(Synthesize("Xin chào"), until="audio-stop")
    assert offline_server.metric(by_vieneu) > before
