import pytest

import alento
from alento.cli import main
from tests.standins.piper import write_piper


@pytest.fixture(scope="session")
def tiny_stock(tmp_path_factory):
    return write_piper(tmp_path_factory.mktemp("tiny-stock"))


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
