"""Lists the recordings, transcripts and speakers of a speech corpus, without decoding any audio."""

import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from alento.errors import InputError, Report
from alento.text.files import read_lines
from alento.text.tables import MAX_LINES_TO_HEADER, UNMATCHED_QUOTES, Header, Record, possible_headers, read_records

Layout = Literal["ljspeech", "librispeech", "common-voice", "csv"]

MAX_TRANSCRIPT_CHARACTERS = 1000
MAX_LIST_BYTES = 4 << 30  # of a file that is read line by line; Common Voice's English list has several hundred MB
MAX_CSV_BYTES = 512 << 20  # a table with quoting is held in memory

# Where a table has several of these, the first is used.
AUDIO_COLUMNS = (
    *("file", "file_name", "filename", "file_path", "filepath", "path"),
    *("audio", "audio_file", "audio_path", "audio_filepath", "wav", "wav_file", "wav_path", "wav_filename"),
)
TEXT_COLUMNS = ("text", "transcript", "transcription", "sentence")
SPEAKER_COLUMNS = ("speaker", "speaker_id", "speaker_name", "client_id")

_CSV_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


@dataclass(frozen=True, slots=True)
class Utterance:
    audio: Path
    text: str
    speaker: str  # unique within the corpus; "" if the corpus names none


# A file, a line number, and the utterance on that line or why there is none.
_Row: TypeAlias = tuple[Path, int, Utterance | str]


class _Columns(NamedTuple):
    audio: int
    text: int
    speaker: int | None


def read_corpus(layout: Layout, path: Path, report: Report) -> Iterator[Utterance]:
    """Yield a corpus's utterances in its own order. A bad row is reported and skipped.

    Raises `InputError`, while iterating, if the corpus cannot be read or has no good row.
    """
    if not path.exists():
        raise InputError(f"there is no file or folder {path}; check the path, and unpack the corpus if it is packed")
    seen = set[str]()
    for file, line, row in _READERS[layout](path, report):
        checked = row if isinstance(row, str) else _problem(row, seen) or row
        if isinstance(checked, str):
            report(f"{file}, line {line} is skipped: {checked}")
        else:
            seen.add(os.path.normpath(checked.audio))
            yield checked
    if not seen:
        raise InputError(f"{path} has no usable recording with a transcript; check that its layout is {layout}")


def _problem(utterance: Utterance, seen: set[str]) -> str | None:
    """Return why the utterance cannot be used and what to do about it, or None if it can."""
    audio, text = utterance.audio, utterance.text
    if not os.path.isfile(audio):  # noqa: PTH113, since Path.is_file raises if the name is too long
        return f"there is no audio file {str(audio)[:300]}; add the file or correct its name"
    if os.path.normpath(audio) in seen:
        return f"{audio} is listed on an earlier line too; remove one of the two"
    if not any(map(str.isalpha, text)):
        return f"its transcript {'has no letters' if text else 'is empty'}; write the words that are spoken"
    if len(text) > MAX_TRANSCRIPT_CHARACTERS:
        return f"its transcript is over {MAX_TRANSCRIPT_CHARACTERS:,} characters; cut the recording into shorter ones"
    return None


def _ljspeech(path: Path, report: Report) -> Iterator[_Row]:
    """Each line of metadata.csv is `name|text|normalised text`, and the last may be missing."""
    file = _list_file(path, "metadata.csv")
    folder = _audio_folder(file, "wavs")
    for line, cells in _unquoted_records(read_lines(file, MAX_LIST_BYTES), "|"):
        if len(cells) < 2 or any(map(str.strip, cells[3:])):
            yield file, line, "it is not name|text or name|text|normalised text; correct its | signs"
        else:
            name, text, normalised = map(_one_line, [*cells, ""][:3])
            yield file, line, Utterance(folder / f"{name.removesuffix('.wav')}.wav", normalised or text, "")


def _librispeech(path: Path, report: Report) -> Iterator[_Row]:
    """Each line of a chapter's .trans.txt is `speaker-chapter-number TEXT`, and its audio is beside the file."""
    # Unlike Path.rglob, this follows links to folders and leaves out hidden files.
    if not (names := sorted(glob.glob("**/*.trans.txt", root_dir=path, recursive=True))):  # noqa: PTH207
        raise InputError(f"there is no .trans.txt file under {path}; give LibriSpeech's folder, or another layout")
    for file in (path / name for name in names):
        for line, written in enumerate(read_lines(file, MAX_LIST_BYTES), 1):
            name, _, text = _one_line(written).partition(" ")
            if name:
                yield file, line, Utterance(file.parent / f"{name}.flac", _as_sentence(text), name.partition("-")[0])


def _common_voice(path: Path, report: Report) -> Iterator[_Row]:
    """A table with tabs and no quoting, whose `path` column names files in clips/."""
    file = _list_file(path, "validated.tsv")
    folder = _audio_folder(file, "clips")
    lines = read_lines(file, MAX_LIST_BYTES)
    first_lines = list(islice(lines, MAX_LINES_TO_HEADER))
    header = _header(first_lines, file)
    if header.delimiter != "\t":
        raise InputError(f"{file} has {header.delimiter!r} between its cells; save it again with tabs")
    records = _unquoted_records(chain(first_lines[header.line :], lines), "\t", header.line + 1)
    return _table_rows(file, header, records, folder, report)


def _csv(path: Path, report: Report) -> Iterator[_Row]:
    """A table with a header, whose audio paths are relative to it."""
    file = _only_table(path) if path.is_dir() else path
    lines = list(read_lines(file, MAX_CSV_BYTES))
    header = _header(lines, file)
    return _table_rows(file, header, read_records(lines, header), file.parent, report)


_READERS: dict[Layout, Callable[[Path, Report], Iterator[_Row]]] = {
    "ljspeech": _ljspeech,
    "librispeech": _librispeech,
    "common-voice": _common_voice,
    "csv": _csv,
}


def _list_file(path: Path, usual_name: str) -> Path:
    file = path / usual_name if path.is_dir() else path
    if not file.exists():
        raise InputError(f"{path} has no {usual_name}; give the folder that holds it, or another layout")
    return file


def _audio_folder(file: Path, name: str) -> Path:
    if not (folder := file.parent / name).is_dir():
        raise InputError(f"there is no folder {name} beside {file}; put the recordings there, or give another layout")
    return folder


def _only_table(folder: Path) -> Path:
    tables = sorted(file.name for file in folder.glob("[!.]*") if file.suffix.lower() in (".csv", ".tsv"))
    if len(tables) != 1:
        found = f"several tables ({', '.join(tables[:5])})" if tables else "no .csv or .tsv file"
        raise InputError(f"{folder} has {found}; give the path of the one that lists the recordings")
    return folder / tables[0]


def _unquoted_records(lines: Iterable[str], delimiter: str, first_line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and cells of each line that is not empty.

    A quote is text, unless a CSV writer added it: then one is doubled, or the first cell, a name, has them too.
    """
    for number, line in enumerate(lines, first_line):
        cells = line.removesuffix("\n").split(delimiter)
        if '""' in line or line.startswith('"'):
            cells = [match[1].replace('""', '"') if (match := _CSV_QUOTED.fullmatch(cell)) else cell for cell in cells]
        if any(map(str.strip, cells)):
            yield number, cells


def _header(lines: list[str], file: Path) -> Header:
    with_text = [header for header in possible_headers(lines, file.name) if _has_any(header, TEXT_COLUMNS)]
    for header in with_text:
        if _has_any(header, AUDIO_COLUMNS):
            return header
    missing, names = ("audio files", AUDIO_COLUMNS) if with_text else ("transcripts", TEXT_COLUMNS)
    raise InputError(f"{file} has no column for the {missing}; give it a header with one of: {', '.join(names)}")


def _has_any(header: Header, names: tuple[str, ...]) -> bool:
    return any(name in header.columns for name in names)


def _column(names: tuple[str, ...], file: Path, header: Header, report: Report) -> int:
    """Return the index of the first of these columns that the header has."""
    chosen, *others = (name for name in names if name in header.columns)
    if header.columns.count(chosen) > 1:
        raise InputError(f"{file} has two columns called {chosen}, on line {header.line}; rename one")
    if others:
        report(f"in {file}, the column {chosen} is used and not {' or '.join(others)}; rename it to use another")
    return header.columns.index(chosen)


def _table_rows(file: Path, header: Header, records: Iterable[Record], folder: Path, report: Report) -> Iterator[_Row]:
    find, width = partial(_column, file=file, header=header, report=report), header.width
    speaker = find(SPEAKER_COLUMNS) if _has_any(header, SPEAKER_COLUMNS) else None
    columns = _Columns(find(AUDIO_COLUMNS), find(TEXT_COLUMNS), speaker)
    # A delimiter inside a transcript pushes later cells along, so then even an empty extra cell shows a fault.
    allows_empty_extras = columns.text == width - 1
    for line, cells in records:
        if cells is None:
            yield file, line, UNMATCHED_QUOTES
        elif len(cells) < width:
            yield file, line, f"it has only {len(cells)} of the header's {width} cells; add the missing ones"
        elif any(map(str.strip, cells[width:])) or (len(cells) > len(header.columns) and not allows_empty_extras):
            remedy = "take the tabs out of its text" if header.delimiter == "\t" else "put quotes round its text"
            yield file, line, f"it has {len(cells)} cells and the header has {width}; {remedy}"
        else:
            yield file, line, _table_utterance(cells, columns, folder)


def _table_utterance(cells: list[str], columns: _Columns, folder: Path) -> Utterance | str:
    name, text = cells[columns.audio].strip().replace("\\", "/"), cells[columns.text]
    if not name:
        return "it names no audio file; add the file's name"
    audio = folder / name
    if "\n" in text and audio.suffix and audio.suffix in text:
        return "a stray quote joins it to the rows below, which are skipped too; close the quote or remove it"
    return Utterance(audio, _one_line(text), "" if columns.speaker is None else cells[columns.speaker].strip())


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _as_sentence(text: str) -> str:
    """Turn English in capitals into ordinary case, with a full stop. Names cannot be told from other words."""
    if not text.isupper():
        return text
    sentence = re.sub(r"(?<!\S)i\b", "I", text.lower())
    sentence = re.sub(r"[^\W\d_]", lambda letter: letter[0].upper(), sentence, count=1)
    return sentence if sentence.endswith((".", "!", "?")) else sentence + "."
