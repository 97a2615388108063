"""The release's names, signatures, options, flags and environment variables."""

import sys
from unittest import mock

import numpy as np
import pytest

import alento
from alento.cli import main
from tests.compat import interface
from tests.compat.interface import breaking_changes, describe_function
from tests.compat.release import RELEASE, frozen


@pytest.fixture(scope="module")
def today():
    return interface.describe()


@pytest.mark.parametrize("part", ["names", "commands", "environment"])
def test_nothing_is_removed_or_changed(today, part):
    assert breaking_changes(frozen("interface")[part], today[part]) == []


@pytest.mark.parametrize(
    ("function", "breaks"),
    [
        (lambda text, voice=None, *, speed=1, **other_name: 0, False),
        (lambda text="", voice=None, added=0, *, also_added=0, speed=1, **options: 0, False),
        (lambda words, voice=None, *, speed=1, **options: 0, True),
        (lambda text, added=0, voice=None, *, speed=1, **options: 0, True),
        (lambda text, *, voice=None, speed=1, **options: 0, True),
        (lambda text, voice, *, speed=1, **options: 0, True),
        (lambda text, voice=None, *, speed=2, **options: 0, True),
        (lambda text, voice=None, *, speed=1, added, **options: 0, True),
        (lambda text, voice=None, *, speed=1: 0, True),
    ],
)
def test_the_comparison_tells_a_changed_signature_from_an_extended_one(function, breaks):
    released = describe_function(lambda text, voice=None, *, speed=1, **options: 0)
    assert bool(breaking_changes(released, describe_function(function))) == breaks


@pytest.mark.parametrize(
    ("edit", "breaks"),
    [
        (lambda flags: flags.update({"--added": {"values": 1}}), False),
        (lambda flags: flags["--precision"]["choices"].append("f16"), False),
        (lambda flags: flags.pop("--seed"), True),
        (lambda flags: flags["--precision"]["choices"].remove("f32"), True),
        (lambda flags: flags["--precision"].update(default="'f32'"), True),
        (lambda flags: flags["--stream"].update(values=1), True),
        (lambda flags: flags["--set"].pop("repeats"), True),
        (lambda flags: flags["--voice"].update(required=True), True),
        (lambda flags: flags["--device"].update(choices=["cpu"]), True),
    ],
)
def test_the_comparison_tells_a_changed_command_from_an_extended_one(edit, breaks):
    released, edited = (frozen("interface")["commands"] for _ in range(2))
    edit(edited["alento speak"]["arguments"])
    assert bool(breaking_changes(released, edited)) == breaks


@pytest.mark.filterwarnings("ignore::alento.AlentoWarning")
@pytest.mark.parametrize(("family", "voice"), [("sopro", "recording"), ("vieneu", "packaged"), ("stock", "preset")])
def test_giving_each_option_its_released_default_changes_nothing(family, voice, request):
    model, voice = alento.load(request.getfixturevalue(f"tiny_{family}")), RELEASE / f"{voice}.voice"
    options = frozen("interface")["options"][family] | {"seed": 0}
    plain, explicit = (model.speak("Good morning.", voice, **given).samples for given in ({"seed": 0}, options))
    np.testing.assert_array_equal(plain, explicit)
    with pytest.raises(alento.AlentoError, match="never_an_option"):  # so the others were accepted, not ignored
        model.speak("Good morning.", voice, never_an_option=None)


def test_alento_cache_and_alento_voices_name_the_folders(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("ALENTO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("ALENTO_VOICES", str(tmp_path / "voices"))
    cli("voice", "add", "ana", RELEASE / "recording.flac", "--model", RELEASE / "sopro.gguf")
    assert (tmp_path / "voices" / "ana.voice").is_file()
    assert any((tmp_path / "cache").iterdir())


def test_alento_debug_lets_an_unexpected_error_through(monkeypatch):
    command = ["text", "Hello.", "--language", "en"]
    with mock.patch.object(sys, "stdout", mock.Mock(write=mock.Mock(side_effect=ZeroDivisionError))):
        monkeypatch.delenv("ALENTO_DEBUG", raising=False)
        assert main(command) == 1
        monkeypatch.setenv("ALENTO_DEBUG", "1")
        with pytest.raises(ZeroDivisionError):
            main(command)
