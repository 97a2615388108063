"""The WebSocket and Wyoming: text as it is written."""

import json

from wyoming.info import Describe, Info
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop, SynthesizeVoice

TEXT = "It costs 3.50 euros today. Come in now."


def send(socket, kind, **fields):
    socket.send(json.dumps({"type": kind} | fields))


def reply(socket):
    audio = b""
    while isinstance(frame := socket.recv(30), bytes):
        audio += frame
    return audio, json.loads(frame)


def test_audio_starts_before_the_text_ends_and_is_the_same_however_it_is_cut(server):
    with server.socket() as socket:
        send(socket, "start", voice="me", seed=1)
        for character in TEXT:
            send(socket, "text", text=character)
        early = socket.recv(30)
        send(socket, "end")
        send(socket, "end", text=TEXT)
        (rest, done), (whole, _) = reply(socket), reply(socket)
    assert (early + rest, done["type"]) == (whole, "done")


def test_stop_drops_all_that_is_waiting_and_the_socket_goes_on(server):
    with server.socket() as socket:
        send(socket, "end", text=TEXT * 2000)
        send(socket, "end", text=TEXT)
        socket.recv(30)
        send(socket, "stop")
        assert reply(socket)[1] == {"type": "stopped"}
        server.wait_until_idle()
        send(socket, "end", text="Yes.")
        audio, last = reply(socket)
    assert (len(audio) > 0, last["type"]) == (True, "done")


def test_a_bad_message_gets_an_error_and_the_socket_goes_on(server):
    with server.socket() as socket:
        socket.send("nonsense")
        send(socket, "start", voice="nobody")
        send(socket, "end", text="Yes.")
        send(socket, "start")
        send(socket, "end", text="Yes.")
        answers = [reply(socket)[1] for _ in range(3)]
    assert [answer["type"] for answer in answers] == ["error", "error", "done"]
    assert "nobody" in answers[1]["error"]["message"]


def test_a_socket_that_waits_for_words_blocks_nobody_and_frees_its_place(server):
    with server.socket() as socket:
        send(socket, "text", text="Come in now. And then")
        socket.recv(30)
        assert server.say().status_code == 200
    server.wait_until_idle()


def test_wyoming_describes_the_voices(server):
    (program,) = Info.from_event(*server.wyoming(Describe(), until="info")).tts
    assert program.supports_synthesize_streaming
    assert all(voice.installed and voice.languages for voice in program.voices)
    assert "me" in [voice.name for voice in program.voices]


def test_wyoming_says_a_stream_once(server):
    chunks = [SynthesizeChunk(part) for part in ("It costs 3.", "50 euros to", "day.")]
    whole = Synthesize("It costs 3.50 euros today.", voice := SynthesizeVoice("en_US-tiny-low"))
    streamed = server.wyoming(SynthesizeStart(voice), *chunks, whole, SynthesizeStop(), until="synthesize-stopped")
    plain = server.wyoming(whole, until="audio-stop")
    kinds = [event.type for event in streamed if event.type != "audio-chunk"]
    assert kinds == ["audio-start", "audio-stop", "synthesize-stopped"]
    assert plain[0].data["rate"] == 24_000
    ours, theirs = (sum(len(event.payload or b"") for event in events) for events in (streamed, plain))
    assert 0.9 * theirs < ours < 1.1 * theirs


def test_wyoming_closes_after_an_error(server):
    (error,) = server.wyoming(Synthesize("Hi.", SynthesizeVoice("nobody")), until="audio-stop")
    assert (error.type, "nobody" in error.data["text"]) == ("error", True)


def test_a_recording_that_is_not_base64_is_an_error_and_the_connection_goes_on(server):
    with server.socket() as socket:
        send(socket, "start", voice_ref={"type": "base64", "data": "abc"})
        send(socket, "end", text="Hello.")
        assert "not base64" in reply(socket)[1]["error"]["message"]
        send(socket, "start", voice="me")
        send(socket, "end", text="Hello.")
        assert reply(socket)[1]["type"] == "done"
