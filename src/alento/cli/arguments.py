"""Arguments that several commands share."""

import argparse
import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from alento.casting import Found, find_stored
from alento.engines import ENGINES, PRECISIONS, Runtime
from alento.errors import InputError
from alento.families.options import typed
from alento.families.protocol import Family
from alento.synthesis.loading import FAMILIES, load_family
from alento.synthesis.selection import select_family
from alento.text.files import read_text, read_text_file
from alento.text.pronunciations import read_pronunciations

if TYPE_CHECKING:
    Commands: TypeAlias = argparse._SubParsersAction[argparse.ArgumentParser]


def add_command(commands: "Commands", name: str, summary: str, more: str = "") -> argparse.ArgumentParser:
    return commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}. {more}")


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    choices = ", ".join(FAMILIES)
    group.add_argument(
        "--model", metavar="M", help=f"{choices}, a folder, a GGUF file or a hub id (default: what suits the voice)"
    )
    add_runtime_arguments(group)


def add_runtime_arguments(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--precision", choices=PRECISIONS, default=PRECISIONS[0], help="(default: %(default)s)")
    group.add_argument("--threads", type=int, metavar="N", help="(default: all the cores)")
    group.add_argument("--engine", choices=ENGINES, help="(default: the fastest here)")
    group.add_argument("--device", metavar="D", help="cpu, cuda, cuda:N or mps (default: cpu)")


def runtime(arguments: argparse.Namespace) -> Runtime:
    return Runtime(arguments.precision, arguments.threads, arguments.engine, arguments.device)


def load_for_voice(
    arguments: argparse.Namespace, voice: str | None, text: str = ""
) -> tuple[Family, Found | str | None]:
    """The model that was asked for, else the one that suits the voice and the language; and the voice, read once."""
    source = None if voice is None else find_stored(voice) or voice
    return load_family(arguments.model or select_family(source, arguments.language, text), runtime(arguments)), source


def add_speaking_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--voice", metavar="V", help="a recording, a saved voice, a .voice file or a preset")
    parser.add_argument("--seed", type=int, metavar="N", help="the same seed gives the same speech")
    parser.add_argument("--speed", type=float, metavar="X", help="from 0.25 to 4")
    parser.add_argument(
        "--set", type=_setting, action="append", default=[], metavar="NAME=VALUE", help="set any option"
    )


def options(arguments: argparse.Namespace) -> dict[str, Any]:
    flags = {name: getattr(arguments, name) for name in ("language", "seed", "speed", "pronunciations")}
    return flags | dict(arguments.set)


def protect_recording(voice: str | None, out: Path) -> None:
    recording = Path(voice or "").expanduser()
    if out.exists() and recording.is_file() and out.samefile(recording):
        raise InputError(f"--out would overwrite the voice's own recording, {out}; choose another name")


def add_text_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="the text (default: standard input)")
    source.add_argument("--file", type=Path, metavar="F", help="read the text from a UTF-8 file")
    add_reading_arguments(parser)


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--language", metavar="L", help="en, pt, fr, de or vi (default: the voice's, else detected)")
    add_pronunciations_argument(parser)


def add_pronunciations_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--pronunciations", type=_pronunciations, metavar="F", help="a file of lines such as: BTC = bitcoin"
    )


def _pronunciations(path: str) -> dict[str, str]:
    try:
        return read_pronunciations(Path(path).expanduser())
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def given_text(arguments: argparse.Namespace) -> str:
    if arguments.text not in (None, "-"):
        return read_text(io.BytesIO(arguments.text.encode(errors="surrogateescape")), "the text")  # in any locale
    if arguments.file not in (None, Path("-")):
        return read_text_file(arguments.file)
    if sys.stdin.isatty() and arguments.text is None and arguments.file is None:
        raise InputError("there is no text; give it in quotes, with --file, or on standard input")
    return read_text(sys.stdin.buffer, "standard input")


def _setting(text: str) -> tuple[str, object]:
    """NAME=VALUE."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.replace("-", "_"), typed(value)
