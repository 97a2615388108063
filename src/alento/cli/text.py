"""`alento text`."""

import argparse

from alento.cli import arguments as shared
from alento.model import spoken_form


def register(commands: "shared.Commands") -> None:
    summary = "print the words that will be said for a text"
    parser = shared.add_command(commands, "text", summary)
    shared.add_text_arguments(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    print(spoken_form(shared.given_text(arguments), arguments.language, pronunciations=arguments.pronunciations))
