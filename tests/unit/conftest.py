import pytest

import alento
from alento.cli import main
from tests.serving import Server


@pytest.fixture(scope="session")
def sopro(tiny_sopro):
    return alento.load(tiny_sopro)


@pytest.fixture(scope="session", params=["sopro", "vieneu", "stock"])
def family(request, clip):
    """A small model's folder, and a voice for it."""
    return request.getfixturevalue(f"tiny_{request.param}"), None if request.param == "stock" else clip


@pytest.fixture
def cli(capsys, library):
    """Runs a command in this process, and returns its exit status, its output and its complaints."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def server(tiny_sopro, tiny_vieneu, tiny_stock, clip, tmp_path_factory):
    """With the saved voice `me`, which OpenAI's names stand for, and one allowed folder."""
    home = tmp_path_factory.mktemp("server")
    (home / "allowed").mkdir()
    (home / "temporary").mkdir()
    (home / "voices").mkdir()
    alento.load(tiny_sopro).voice(clip).save(home / "voices" / "me.voice")
    arguments = ["--model", tiny_sopro, tiny_vieneu, tiny_stock, "--voice", "me", "--wyoming-port", 0]
    arguments += ["--allow-folder", home / "allowed", "--max-requests", 6]
    with Server(*arguments, ALENTO_VOICES=home / "voices", TMPDIR=home / "temporary") as running:
        running.home = home
        yield running
