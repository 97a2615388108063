"""`alento book`, `dub` and `batch`."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from alento.audio.encode import FORMATS, format_for
from alento.cli import arguments as shared
from alento.cli.console import JobProgress, clock, say, warn
from alento.errors import InputError
from alento.text.files import read_text_file
from alento.text.words import checked

if TYPE_CHECKING:
    from alento.jobs.company import Company
    from alento.jobs.runner import Runner

_MAX_JOBS = 256


def register(commands: "shared.Commands") -> None:
    book = _parser(commands, "book", "read a text, Markdown or EPUB file into an audiobook", "FILE.m4b")
    book.add_argument("--captions", type=Path, metavar="FILE", help="also write .srt or .vtt")
    for flag in ("--title", "--author"):
        book.add_argument(flag, help="(default: the book's own)")
    book.set_defaults(run=_book)
    dub = _parser(commands, "dub", "speak SRT or VTT subtitles, each cue on time", "FILE.dub.wav")
    dub.add_argument("--max-speed", type=float, default=1.5, metavar="X", help="for a long cue (default: %(default)s)")
    dub.set_defaults(run=_dub)
    batch = _parser(commands, "batch", "speak each row of a text, CSV or JSON Lines file", "the folder FILE.audio")
    batch.add_argument("--format", type=str.lower, choices=FORMATS, default="wav", help="(default: %(default)s)")
    batch.set_defaults(run=_batch)


def _parser(commands: "shared.Commands", name: str, summary: str, out: str) -> argparse.ArgumentParser:
    parser = shared.add_command(commands, name, summary, "Run it again to redo only what is missing or has changed.")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--out", type=Path, help=f"(default: {out})")
    parser.add_argument("--encoding", default="utf-8", metavar="E", help="of FILE, such as cp1252 (default: UTF-8)")
    shared.add_reading_arguments(parser)
    shared.add_speaking_arguments(parser)
    crew = parser.add_mutually_exclusive_group()
    crew.add_argument("--jobs", type=int, default=1, metavar="N", help="processes on this machine")
    crew.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler")
    shared.add_model_arguments(parser)
    return parser


def _book(arguments: argparse.Namespace) -> None:
    from alento.jobs.book import check_captions, make_book
    from alento.jobs.readers.epub import read_epub
    from alento.jobs.readers.manuscript import read_manuscript

    out, file = _audio_out(arguments, ".m4b"), arguments.file
    if arguments.captions:
        check_captions(arguments.captions)
    book = read_epub(file) if file.suffix.lower() == ".epub" else read_manuscript(_text(arguments), file.stem)
    book = replace(book, title=arguments.title or book.title, author=arguments.author or book.author)
    text = "".join(checked(f"{paragraph} " for chapter in book.chapters for paragraph in chapter.paragraphs))
    company, runner = _begin(arguments, out.with_suffix(".pieces"))
    performer, options = company.prepare_for_all(arguments.voice, shared.options(arguments), text, book.language)
    seconds = make_book(book, performer, options, runner, out, arguments.captions, warn)
    _conclude(f"{out}: {len(book.chapters)} chapter{'s' * (len(book.chapters) > 1)}, {clock(seconds)}", runner)


def _dub(arguments: argparse.Namespace) -> None:
    from alento.jobs.dub import make_dub
    from alento.jobs.readers.subtitles import read_cues

    if not 1 <= arguments.max_speed <= 4:
        raise InputError("--max-speed must be from 1 to 4")
    out, cues = _audio_out(arguments, ".dub.wav"), read_cues(_text(arguments), str(arguments.file))
    company, runner = _begin(arguments, out.with_suffix(".pieces"))
    text = " ".join(cue.text for cue in cues)
    performer, options = company.prepare_for_all(arguments.voice, shared.options(arguments), text)
    seconds = make_dub(cues, performer, options, runner, out, arguments.max_speed, warn)
    _conclude(f"{out}: {len(cues)} cue{'s' * (len(cues) > 1)}, {clock(seconds)}", runner)


def _batch(arguments: argparse.Namespace) -> None:
    from alento.jobs.batch import MANIFEST, Batch
    from alento.jobs.readers.rows import read_rows

    rows = read_rows(_text(arguments), str(arguments.file))
    out = (arguments.out or arguments.file.with_suffix(".audio")).expanduser()
    if (out / MANIFEST).resolve() == arguments.file.resolve():
        raise InputError(f"the manifest would overwrite {arguments.file}; choose another --out")
    company, runner = _begin(arguments, out / ".pieces")
    options = shared.options(arguments)
    if plain := next((row for row in rows if not (row.voice or row.fault or row.extras or row.options)), None):
        company.prepare(arguments.voice, options, plain.text)  # a mistake in the command is not every row's
    out.mkdir(parents=True, exist_ok=True)
    entries = Batch(company, arguments.voice, options, arguments.file.parent, out, arguments.format, warn).run(
        rows, runner
    )
    failed = sum("error" in entry for entry in entries)
    _conclude(f"{out}: {len(entries) - failed} of {len(entries)} rows", runner)
    if failed:
        raise InputError(f"{failed} of the rows failed; correct them and run again, which redoes only those")


def _text(arguments: argparse.Namespace) -> str:
    return read_text_file(arguments.file, arguments.encoding)


def _audio_out(arguments: argparse.Namespace, suffix: str) -> Path:
    out: Path = (arguments.out or arguments.file.with_suffix(suffix)).expanduser()
    format_for(out)
    shared.protect_recording(arguments.voice, out)
    if not out.parent.is_dir():
        raise InputError(f"there is no folder {out.parent}; make it, or choose another --out")
    return out


def _begin(arguments: argparse.Namespace, shelf: Path) -> "tuple[Company, Runner]":
    from alento.jobs import crews
    from alento.jobs.company import Company
    from alento.jobs.pieces import Shelf
    from alento.jobs.runner import Runner

    if arguments.jobs not in range(1, _MAX_JOBS + 1):
        raise InputError(f"--jobs must be from 1 to {_MAX_JOBS}")
    company = Company(arguments.model, shared.runtime(arguments), warn)
    hire = partial(crews.alone, company)
    if arguments.cluster:
        hire = partial(crews.cluster, arguments.cluster)
    elif arguments.jobs > 1:
        hire = partial(crews.helpers, arguments.jobs)
    return company, Runner(Shelf(shelf), hire, JobProgress())


def _conclude(result: str, runner: "Runner") -> None:
    say(f"{result}; pieces: {runner.made} made, {runner.reused} reused")
