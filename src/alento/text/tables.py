"""Finds the header and the cells of a CSV or TSV table, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

MAX_LINES_TO_HEADER = 20
UNMATCHED_QUOTES = 'its quotes do not match; put quotes round the whole cell, and write "" for " inside it'

Record: TypeAlias = tuple[int, list[str] | None]  # the line that it starts on; its cells, or None for unmatched quotes

_DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class Header:
    line: int  # from 1
    delimiter: str
    columns: list[str]  # each as `column_name` gives it

    @property
    def width(self) -> int:
        """The number of columns, without the unnamed ones at the end."""
        return 1 + max(index for index, column in enumerate(self.columns) if column)


def column_name(cell: str) -> str:
    """In lower case, with `_` between its words."""
    return "_".join(cell.strip("\ufeff").lower().split())


def possible_headers(lines: list[str], file_name: str) -> Iterator[Header]:
    """Yield each of the first lines, split at each delimiter, for the caller to find its columns in."""
    for number, line in enumerate(lines[:MAX_LINES_TO_HEADER], 1):
        for delimiter in "\t" * file_name.lower().endswith(".tsv") + _DELIMITERS:
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
            yield Header(number, delimiter, [column_name(cell) for cell in cells])


def read_records(lines: list[str], header: Header) -> Iterator[Record]:
    """Yield the records below the header, leaving out empty ones and any that repeat the header."""
    split = _tsv_records if header.delimiter == "\t" else _csv_records
    for number, cells in split(lines, header):
        if cells is None or (any(map(str.strip, cells)) and list(map(column_name, cells)) != header.columns):
            yield number, cells


def _csv_records(lines: list[str], header: Header) -> Iterator[Record]:
    """Quotes that do not match spoil that line alone."""
    at = header.line
    while at < len(lines):
        rest = (lines[index] for index in range(at, len(lines)))
        reader = csv.reader(rest, delimiter=header.delimiter, skipinitialspace=True, strict=True)
        try:
            cells: list[str] | None = next(reader)
        except csv.Error:
            cells = None
        yield at + 1, cells
        at += 1 if cells is None else reader.line_num


def _tsv_records(lines: list[str], header: Header) -> Iterator[Record]:
    """A TSV needs no quoting, so a quote is text unless the whole cell is quoted as spreadsheets do it.

    Such a cell may hold tabs or line ends, but not both: then a stray quote has met another in a later row.
    """
    quoted = r'(?:[^"\n]|"")*+' + (r'|(?:[^"\t]|"")*+' if header.width > 1 else "")
    at = header.line
    cells, number = list[str](), at + 1
    for cell in re.finditer(rf'(?: *+"({quoted})" *+|([^\t\n]*+))([\t\n])', "".join(lines[at:]) + "\n"):
        cells.append(cell[2] if cell[1] is None else cell[1].replace('""', '"'))
        at += cell[0].count("\n")
        if cell[3] == "\n":
            yield number, cells
            cells, number = [], at + 1
