"""Rows of cells from CSV, TSV, JSON Lines and xlsx files, gzipped or not."""

import csv
import gzip
import io
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

from model_store.errors import OmgimError
from model_store.files.text import decode

if TYPE_CHECKING:
    from _csv import Reader

Row = tuple[int, list[str]]  # its line number, and its cells
TABLE_SUFFIXES = {".csv", ".tsv", ".jsonl", ".xlsx"}
SEPARATORS = "\t;|,"  # the rarer in a sentence, the earlier: a tie goes to the first
QUOTED_TSV = re.compile(r'(?:(?:"(?:[^"]++|"")*+"|[^"\t\r\n]*+)(?:[\t\r\n]|\Z))*+')


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_tables(path: Path) -> list[list[Row]]:
    """One table per file, or per sheet, without its empty rows."""
    if suffix_of(path) == ".xlsx":
        tables = _sheets(path)
    elif suffix_of(path) == ".jsonl":
        tables = [_json_rows(path)]
    else:
        tables = [_separated_rows(path)]
    tidy = [[(n, [" ".join(cell.split()) for cell in row]) for n, row in rows] for rows in tables]
    return [filled for rows in tidy if (filled := [row for row in rows if any(row[1])])]


def read_text(path: Path) -> str:
    return decode(_read_bytes(path), str(path))


def _read_bytes(path: Path) -> bytes:
    try:
        content = path.read_bytes()
        return gzip.decompress(content) if path.suffix.lower() == ".gz" else content
    except (OSError, EOFError, zlib.error) as error:
        raise OmgimError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from error


def _separated_rows(path: Path) -> Iterator[Row]:
    text = read_text(path)
    reader = _reader(text, max(SEPARATORS, key=partial(_regularity, text[:100_000])))
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error as error:
        raise OmgimError(f"{path}, line {reader.line_num}: broken quoting ({error})") from error


def _regularity(sample: str, separator: str) -> int:
    """How many rows have the same number of cells. Sentences hold commas too, but unevenly."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for row in islice(_reader(sample, separator), 200):
            widths[len(row)] += len(row) > 1
    return max(widths.values(), default=0)


def _reader(text: str, separator: str) -> "Reader":
    # Spreadsheets quote their TSV; corpora do not, and their quotation marks are text.
    raw = separator == "\t" and not QUOTED_TSV.fullmatch(text)
    return csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if raw else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )


def _json_rows(path: Path) -> Iterator[Row]:
    """The first object's keys become a header. Hugging Face's `translation` wrapper is opened."""
    keys: list[str] = []
    for number, line in enumerate(io.StringIO(read_text(path), newline=None), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except ValueError as error:
            raise OmgimError(f"{path}, line {number}: not JSON ({error})") from error
        if not isinstance(record, dict):
            raise OmgimError(f'{path}, line {number}: not an object like {{"ko": …, "en": …}}')
        if isinstance(record.get("translation"), dict):
            record = record["translation"]
        record = {key.lower(): value for key, value in record.items()}
        if not keys:
            keys = list(record)
            yield 0, keys
        yield number, [_cell(record.get(key)) for key in keys]


def _sheets(path: Path) -> list[Iterator[Row]]:
    import openpyxl  # slow to import, and seldom needed

    try:
        book = openpyxl.load_workbook(io.BytesIO(_read_bytes(path)), read_only=True, data_only=True)
    except (BadZipFile, KeyError) as error:
        raise OmgimError(f"{path} is not an xlsx workbook") from error
    return [
        enumerate(([_cell(value) for value in row] for row in sheet.values), 1)
        for sheet in book.worksheets
    ]


def _cell(value: object) -> str:
    return "" if value is None else str(value)
