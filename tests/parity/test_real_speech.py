"""The stock voice really speaks, and Whisper listens."""

from concurrent.futures import ThreadPoolExecutor

import alento
from alento.audio.decode import decode_mono
from alento.cli import main
from tests.measures import words

TEXT = "Good morning. Please bring my glasses from the kitchen."


def test_the_command_says_the_words_with_no_voice_given(oracle, tmp_path):
    assert main(["speak", TEXT, "--seed", "1", "--out", str(tmp_path / "hello.mp3")]) == 0
    heard = oracle("cousins.hear", *decode_mono((tmp_path / "hello.mp3").read_bytes(), "hello.mp3", 30))
    assert words(heard) == words(TEXT)


def test_a_seed_decides_the_real_stock_voice():
    model = alento.load("stock")

    def say(seed):
        return model.speak(TEXT, seed=seed).samples.tobytes()

    alone = [say(1), say(2)]
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(say, [1, 2, 1, 2])) == 2 * alone
    assert alone[0] != alone[1]
