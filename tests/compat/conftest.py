import pytest

from alento.cli import main


@pytest.fixture
def cli(capsys, library):
    """Runs a command that must succeed, with an empty library, and returns its output."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        output, errors = capsys.readouterr()
        assert status == 0, errors
        return output

    return run
