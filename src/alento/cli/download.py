"""`alento download`."""

import argparse
from pathlib import Path

from alento.cli import arguments as shared
from alento.engines import Runtime
from alento.families import stock
from alento.synthesis.loading import FAMILIES, locate


def register(commands: "shared.Commands") -> None:
    summary = "fetch models and prepare them, so that they start at once and need no network"
    parser = shared.add_command(commands, "download", summary)
    choices = f"{', '.join(FAMILIES)}, a stock voice's name or a hub id (default: sopro)"
    parser.add_argument("models", nargs="*", metavar="MODEL", help=choices)
    parser.add_argument("--model", action="append", default=[], metavar="M", help="the same as MODEL")
    parser.add_argument("--revision", metavar="R", help="a commit or branch on the hub")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    for model in [*arguments.models, *arguments.model] or ["sopro"]:
        if stock.names_preset(model):
            print(stock.download(stock.REPO, model))
            continue
        package, source = locate(model, arguments.revision)
        folder = source if isinstance(source, Path) else package.download(source)
        if package is not stock:  # which has nothing to prepare, and may not be installed
            package.load(source, Runtime())
        print(folder)
