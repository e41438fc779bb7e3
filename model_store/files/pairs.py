"""Korean-English pairs from tables or from two line-aligned files."""

import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from model_store.errors import OmgimError
from model_store.files.tables import TABLE_SUFFIXES, Row, read_tables, read_text, suffix_of
from model_store.korean import HANGUL

KOREAN_HEADERS = {"ko", "kor", "korean", "원문", "한국어"}
ENGLISH_HEADERS = {"en", "eng", "english", "번역문", "영어"}
LINE_SUFFIXES = {".ko", ".en"}
LATIN = re.compile("[A-Za-z]")
CREDIT = re.compile("CC.BY")  # the third column of Tatoeba's exports
EMPTY, RAGGED = "one side is empty", "more cells than the other rows"
NOT_PAIRS = "a sheet with no clear Korean and English columns"
NO_KOREAN, NO_ENGLISH = "no Korean on the Korean side", "Korean on the English side"


class Pair(NamedTuple):
    source: str
    target: str


@dataclass
class PairFile:
    path: Path
    pairs: list[Pair] = field(default_factory=list)
    skipped: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # lines

    def report(self) -> list[str]:
        return [
            f"{self.path}: skipped {len(lines)} (first at line {lines[0]}): {reason}"
            for reason, lines in self.skipped.items()
        ]

    def add(self, line: int, korean: str, english: str) -> None:
        if not (korean and english):
            self.skipped[EMPTY].append(line)
        elif not HANGUL.search(korean):
            self.skipped[NO_KOREAN].append(line)
        elif len(HANGUL.findall(english)) > len(LATIN.findall(english)):
            self.skipped[NO_ENGLISH].append(line)
        else:
            self.pairs.append(Pair(unicodedata.normalize("NFC", korean), english))

    def checked(self) -> "PairFile":
        """A few bad rows are noise; many mean that the file was misread."""
        wrong = sum(
            len(lines) for reason, lines in self.skipped.items() if reason not in {EMPTY, NOT_PAIRS}
        )
        if not self.pairs or wrong > 2 + len(self.pairs) / 5:
            problem = "looks misaligned" if self.pairs else "holds no Korean-English pairs"
            raise OmgimError("\n".join([f"{self.path} {problem}", *self.report()]))
        return self


def read_pairs(paths: Sequence[Path]) -> Iterator[PairFile]:
    """The pairs of these files, and of the pair files in these folders."""
    sides: dict[bool, list[tuple[Path, list[str]]]] = {True: [], False: []}
    for path in _files(paths):
        lines = [] if suffix_of(path) in TABLE_SUFFIXES else _lines(path)
        if not lines or 2 * sum("\t" in line for line in lines) > sum(map(bool, lines)):
            yield read_table(path).checked()
        else:
            sides[_mostly(HANGUL, lines)].append((path, [" ".join(s.split()) for s in lines]))
    if len(sides[True]) != len(sides[False]):
        names = ", ".join(str(path) for path, _ in sides[True] + sides[False])
        raise OmgimError(f"{names}: files of lines must come in twos, one Korean and one English")
    for korean, english in zip(sides[True], sides[False], strict=True):
        yield _line_aligned(*korean, *english).checked()


def read_table(path: Path) -> PairFile:
    file = PairFile(path)
    tables, layouts = read_tables(path), []
    for table in tables:
        try:
            layouts.append(_layout(path, table))
        except OmgimError:  # a workbook may well have a sheet of notes
            file.skipped[NOT_PAIRS].append(table[0][0])
            if len(file.skipped[NOT_PAIRS]) == len(tables):
                raise
    for korean, english, width, rows in layouts:
        for line, cells in rows:
            if any(cells[width:]):
                file.skipped[RAGGED].append(line)
            else:
                padded = cells + [""] * width
                file.add(line, padded[korean], padded[english])
    return file


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        found = [p for p in path.rglob("[!.~]*") if suffix_of(p) in TABLE_SUFFIXES | LINE_SUFFIXES]
        if not found:
            raise OmgimError(f"{path} holds no .csv, .tsv, .jsonl, .xlsx, .ko or .en file")
        yield from sorted(found)


def _layout(path: Path, table: list[Row]) -> tuple[int, int, int, list[Row]]:
    """The Korean column, the English column, the number of columns, and the rows of data."""
    for place, (_, cells) in enumerate(table[:20]):
        names = [unicodedata.normalize("NFC", cell).lower() for cell in cells]
        korean = [i for i, name in enumerate(names) if name in KOREAN_HEADERS]
        english = [i for i, name in enumerate(names) if name in ENGLISH_HEADERS]
        if korean and english:
            rows = [row for row in table[place + 1 :] if row[1] != cells]
            return *_single(path, korean, english), len(cells), rows
    width = Counter(len(cells) for _, cells in table if len(cells) > 1).most_common(1) or [(1, 0)]
    sample = [cells for _, cells in table[:1000] if len(cells) == width[0][0]]
    columns = list(enumerate(zip(*sample, strict=True)))
    korean = [i for i, cells in columns if _mostly(HANGUL, cells)]
    latin = [i for i, cells in columns if _mostly(LATIN, cells) and not _mostly(CREDIT, cells)]
    return *_single(path, korean, [i for i in latin if i not in korean]), width[0][0], table


def _single(path: Path, korean: list[int], english: list[int]) -> tuple[int, int]:
    for language, columns in (("Korean", korean), ("English", english)):
        if len(columns) != 1:
            numbers = " and ".join(str(column + 1) for column in columns)
            found = f"columns {numbers} could each be" if columns else "no column looks like"
            raise OmgimError(f"{path}: {found} the {language}; head one `ko` and one `en`")
    return korean[0], english[0]


def _mostly(pattern: re.Pattern[str], cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells[:1000] if cell]
    return 2 * sum(bool(pattern.search(cell)) for cell in filled) > len(filled)


def _lines(path: Path) -> list[str]:
    return [line.strip("\n") for line in io.StringIO(read_text(path).rstrip(), newline=None)]


def _line_aligned(path: Path, korean: list[str], other: Path, english: list[str]) -> PairFile:
    if len(korean) != len(english):  # empty rows on one side only do no harm
        korean, english = list(filter(None, korean)), list(filter(None, english))
    if len(korean) != len(english):
        raise OmgimError(f"{path} has {len(korean)} lines but {other} has {len(english)}")
    if line := _drift(korean, english):
        raise OmgimError(f"{path} and {other} fall out of step near line {line}")
    file = PairFile(path)
    for line, sides in enumerate(zip(korean, english, strict=True), 1):
        if any(sides):
            file.add(line, *sides)
    return file


def _drift(korean: list[str], english: list[str], window: int = 100) -> int | None:
    """The first line of a stretch whose lengths agree far better when one side is shifted."""
    left, right = (np.log1p([len(line) for line in side]) for side in (korean, english))
    for start in range(0, len(left) - window + 1, window):
        a, b = left[start : start + window], right[start : start + window]
        shifted = min(min(np.var(a[n:] - b[:-n]), np.var(a[:-n] - b[n:])) for n in (1, 2, 3))
        if shifted < 0.6 * np.var(a - b):
            return start + 1
    return None
