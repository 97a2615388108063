"""The release's routes, on a real server whose library holds the release's voice files."""

import io
import json
import shutil
import zipfile

import pytest
from wyoming.info import Describe

from tests.compat.release import RELEASE, frozen
from tests.serving import Server

KEY = {"Authorization": "Bearer sesame"}
CHECKS = {}


def checks(*routes):
    def register(check):
        CHECKS.update(dict.fromkeys(routes, check))
        return check

    return register


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    voices = tmp_path_factory.mktemp("voices")
    for name in ("ana", "unwanted"):
        shutil.copy(RELEASE / "recording.voice", voices / f"{name}.voice")
    arguments = ["--model", RELEASE / "sopro.gguf", "--wyoming-port", 0]
    with Server(*arguments, ALENTO_VOICES=voices, ALENTO_API_KEY="sesame") as running:
        running.http.headers.update(KEY)
        yield running


@pytest.mark.parametrize("route", frozen("interface")["routes"])
def test_the_route_answers(server, route):
    CHECKS[route](server, route.split()[1])


def test_alento_api_key_is_enforced(server):
    assert server.http.get("/v1/models", headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_wyoming_lists_the_voice(server):
    (info,) = server.wyoming(Describe(), until="info")
    assert "ana" in [voice["name"] for program in info.data["tts"] for voice in program["voices"]]


def get(server, path):
    return server.http.get(path).raise_for_status()


def voice_ids(server):
    return [voice["id"] for voice in get(server, "/v1/audio/voices").json()["voices"]]


@checks("GET /")
def check_page(server, path):
    assert get(server, path).headers["content-type"].startswith("text/html")


@checks("GET /health")
def check_health(server, path):
    assert get(server, path).json().items() >= {"status": "ok", "backend": "cpu"}.items()


@checks("GET /metrics")
def check_metrics(server, path):
    assert "alento_requests_in_progress" in get(server, path).text


@checks("GET /v1/models", "GET /v1/audio/models")
def check_models(server, path):
    listed = get(server, path).json()
    assert all("sopro" in [model["id"] for model in listed[key]] for key in ("data", "models"))


@checks("POST /v1/audio/speech")
def check_speech(server, path):
    request = {"model": "sopro", "input": "Good morning.", "voice": "ana", "response_format": "wav", "seed": 0}
    wav = server.http.post(path, json=request).raise_for_status().content
    assert wav.startswith(b"RIFF") and len(wav) > 5000


@checks("GET /v1/audio/voices")
def check_listing_voices(server, path):
    assert ("ana", "ana", "saved") in [(v["id"], v["name"], v["kind"]) for v in get(server, path).json()["voices"]]


@checks("POST /v1/audio/voices")
def check_adding_a_voice(server, path):
    upload = {"audio_sample": ("backup.voice", (RELEASE / "recording.voice").read_bytes())}
    added = server.http.post(path, data={"name": "new"}, files=upload).raise_for_status().json()
    assert added.items() >= {"id": "new", "object": "audio.voice", "language": "pt"}.items()
    assert "new" in voice_ids(server)


@checks("GET /v1/audio/voices/{name}/export")
def check_exporting_a_voice(server, path):
    with zipfile.ZipFile(io.BytesIO(get(server, path.format(name="ana")).content)) as archive:
        assert archive.read("recording.flac") == (RELEASE / "recording.flac").read_bytes()


@checks("DELETE /v1/audio/voices/{name}")
def check_deleting_a_voice(server, path):
    deleted = server.http.delete(path.format(name="unwanted")).raise_for_status().json()
    assert deleted.items() >= {"id": "unwanted", "deleted": True, "recoverable": True}.items()
    assert "unwanted" not in voice_ids(server)


@checks("WEBSOCKET /v1/audio/stream")
def check_streaming(server, path):
    with server.socket(additional_headers=KEY) as socket:
        assert socket.request.path == path
        for message in ({"type": "start", "voice": "ana", "seed": 0}, {"type": "text", "text": "Hi."}, {"type": "end"}):
            socket.send(json.dumps(message))
        audio = b""
        while isinstance(reply := socket.recv(60), bytes):
            audio += reply
        assert json.loads(reply)["type"] == "done" and len(audio) > 5000
        socket.send(json.dumps({"type": "stop"}))
        assert json.loads(socket.recv(60))["type"] == "stopped"
