"""Every `--help`: each command's, and each of its actions'."""

import argparse
import shlex

import pytest

from alento.cli import build_parser
from tests.unit.command import run_alento


def parsers_under(parser):
    yield parser
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for child in action.choices.values():
                yield from parsers_under(child)


every_parser = pytest.mark.parametrize("parser", list(parsers_under(build_parser())), ids=lambda parser: parser.prog)


@every_parser
def test_the_help_ends_with_an_example_that_parses(cli, parser):
    status, shown, _ = cli(*parser.prog.split()[1:], "--help")
    *_, heading, example = map(str.strip, shown.splitlines())
    assert (status, heading, example.startswith(parser.prog)) == (0, "example:", True)
    assert callable(build_parser().parse_args(shlex.split(example)[1:]).run)


@every_parser
def test_every_argument_is_explained(parser):
    arguments = [action for action in parser._actions if not isinstance(action, argparse._SubParsersAction)]
    assert [action.dest for action in arguments if not action.help or action.help.startswith("(default")] == []


def test_the_command_starts_without_heavy_packages():
    imports = run_alento("speak", "--help", PYTHONPROFILEIMPORTTIME="1").stderr.decode().splitlines()
    packages = {line.rpartition("|")[2].strip().partition(".")[0] for line in imports}
    assert "numpy" in packages
    assert not packages & {"pydantic", "fastapi", "jiwer", "torch", "onnx", "distributed"}
