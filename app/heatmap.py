"""Attention as a viridis heatmap: an SVG, or text for a terminal."""

import json
import re
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from rich.cells import cell_len
from rich.text import Text

from app.schemas import Attention

# The page draws with the same colours.
VIRIDIS: list[str] = json.loads((Path(__file__).parent / "web" / "viridis.json").read_bytes())
CELL, MARGIN, LEGEND_WIDTH = 30, 16, 160
HALF_EM = 7.4  # the width of a Latin letter; a syllable takes two
LABEL_LENGTH = 24
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]")  # in XML and in a terminal alike


def colour(weight: float) -> str:
    return VIRIDIS[round(weight * (len(VIRIDIS) - 1))]


def to_svg(matrices: Sequence[Attention]) -> str:
    """One heatmap under another, above a legend."""
    parts, width, top = [], LEGEND_WIDTH + 120 + 2 * MARGIN, MARGIN
    for matrix in matrices:
        left = MARGIN + 24 + _extent(matrix.target_tokens)
        slant = round(_extent(matrix.source_tokens) * 0.71)
        top += 30 + slant
        parts += [f'<g transform="translate({left} {top})">', *_grid(matrix, left, slant), "</g>"]
        width = max(width, left + CELL * len(matrix.source_tokens) + slant + MARGIN)
        top += CELL * len(matrix.target_tokens) + 2 * MARGIN
    stops = "".join(f'<stop offset="{n / 10}" stop-color="{colour(n / 10)}"/>' for n in range(11))
    height = top + 14 + MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}'
        f'<linearGradient id="scale">{stops}</linearGradient>'
        f'<g transform="translate({MARGIN} {top})">'
        '<text x="84" y="11" text-anchor="end">attention 0</text>'
        f'<rect x="90" width="{LEGEND_WIDTH}" height="12" fill="url(#scale)"/>'
        f'<text x="{LEGEND_WIDTH + 96}" y="11">1</text></g></svg>\n'
    )


def to_terminal(matrix: Attention, width: int) -> Iterator[Text]:
    """Lines of coloured percentages, in as many blocks of columns as the width needs."""
    rows = [_label(token) for token in matrix.target_tokens]
    margin = max(map(cell_len, rows), default=0) + 1
    blocks: list[list[tuple[int, str]]] = []
    used = width
    for column, token in enumerate(matrix.source_tokens):
        label = f" {_label(token)} ".center(5)
        if (used := used + cell_len(label)) > width:
            blocks.append([])
            used = margin + cell_len(label)
        blocks[-1].append((column, label))
    for block in blocks:
        yield Text(" " * margin + "".join(label for _, label in block))
        for row, weights in zip(rows, matrix.weights, strict=True):
            line = Text(" " * (margin - 1 - cell_len(row)) + row + " ")
            for column, label in block:
                weight = weights[column]
                style = f"{'black' if weight > 0.6 else 'white'} on {colour(weight)}"
                line.append(f"{weight:.0%}".center(cell_len(label)), style)
            yield line
        yield Text()


def _grid(matrix: Attention, left: int, slant: int) -> Iterator[str]:
    columns, rows = (
        [escape(_label(t)) for t in side] for side in (matrix.source_tokens, matrix.target_tokens)
    )
    yield f'<text y="{-slant - 20}" fill="#666">source</text>'
    upright = f"translate({MARGIN + 10 - left} 0) rotate(-90)"
    yield f'<text transform="{upright}" text-anchor="end" fill="#666">translation</text>'
    for x, label in enumerate(columns):
        yield f'<text transform="translate({CELL * x + CELL // 2} -8) rotate(-45)">{label}</text>'
    for y, (label, weights) in enumerate(zip(rows, matrix.weights, strict=True)):
        yield f'<text x="-8" y="{CELL * y + 20}" text-anchor="end">{label}</text>'
        for x, weight in enumerate(weights):
            yield (
                f'<rect x="{CELL * x}" y="{CELL * y}" width="{CELL}" height="{CELL}" '
                f'fill="{colour(weight)}">'
                f"<title>{label} ← {columns[x]}: {weight:.2f}</title></rect>"
            )


def _label(token: str) -> str:
    token = UNPRINTABLE.sub("\ufffd", token)
    return token if len(token) <= LABEL_LENGTH else token[: LABEL_LENGTH - 1] + "…"


def _extent(tokens: Sequence[str]) -> int:
    return round(HALF_EM * max((cell_len(_label(token)) for token in tokens), default=0)) + 8
