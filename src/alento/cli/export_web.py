"""`alento export-web`."""

import argparse
from functools import partial
from pathlib import Path

from alento.cli import arguments as shared
from alento.engines import PRECISIONS, Runtime
from alento.errors import InputError
from alento.synthesis.loading import family_of, load_family


def register(commands: "shared.Commands") -> None:
    summary = "write a static site that clones and speaks inside the browser"
    parser = shared.add_command(commands, "export-web", summary)
    parser.add_argument("--model", default="sopro", metavar="M", help="sopro, or a folder, GGUF file or hub id of it")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--precision", choices=PRECISIONS, default=PRECISIONS[0], help="(default: %(default)s)")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from alento.families.sopro import Sopro
    from alento.families.sopro.browser.export import export_model
    from alento.web.site import check_destination, export_site

    check_destination(out := arguments.out.expanduser().resolve())
    if (family := family_of(arguments.model)) != Sopro.name:
        raise InputError(f"only Sopro runs in the browser, and {arguments.model} is {family}; use --model sopro")
    sopro = load_family(arguments.model, Runtime(arguments.precision))
    assert isinstance(sopro, Sopro)
    export_site(partial(export_model, sopro, arguments.precision), out)
    size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
    print(f"{out}: {size / 1e6:.0f} MB; serve it over HTTPS, or from localhost")
