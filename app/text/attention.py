"""Attention between tokens, pooled into attention between words or morphemes."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from model_store.engines.base import Matrix
from model_store.korean import kiwi
from model_store.placeholders import PLACEHOLDER, PLACEHOLDERS
from model_store.tokenizers.base import Span

Level = Literal["word", "morpheme", "token"]
WORD = re.compile(f"[{PLACEHOLDERS}]|[^\\s{PLACEHOLDERS}]+")


def units(text: str, tokens: Sequence[Span], level: Level, korean: bool) -> list[Span]:
    """The rows or columns to show. A placeholder is always one of its own."""
    if level == "token":
        return _disjoint(tokens)
    words = [match.span() for match in WORD.finditer(text)]
    if level == "word" or not korean:
        return words
    morphemes = kiwi().tokenize(PLACEHOLDER.sub("X", text))
    # Morphemes that share a syllable, as 하 and 었 do in 했, stay together.
    cuts = {start for start, _ in _disjoint((token.start, token.end) for token in morphemes)}
    found: list[Span] = []
    for start, end in words:
        starts = [start, *(place for place in range(start + 1, end) if place in cuts)]
        found += zip(starts, [*starts[1:], end], strict=True)
    return found


def pooled(
    weights: Matrix,
    rows: tuple[Sequence[Span], Sequence[Span]],
    columns: tuple[Sequence[Span], Sequence[Span]],
) -> Matrix:
    """(target tokens, source tokens) -> (target units, source units), each row summing to 1.

    `rows` and `columns` are each side's (token spans, unit spans). A unit's row is its tokens'
    mean, by length; a token's column is shared among the units that it overlaps. Weight on tokens
    that stand for no text, such as `</s>`, is left out.
    """
    shares = overlaps(*columns)
    shares /= np.maximum(shares.sum(1, keepdims=True), 1)
    matrix = overlaps(*rows).T @ weights @ shares + np.float32(1e-9)
    normalized: Matrix = matrix / matrix.sum(1, keepdims=True)
    return normalized


def overlaps(first: Sequence[Span], second: Sequence[Span]) -> Matrix:
    """(first, second): the characters that two spans have in common."""
    a, b = (np.array(spans, np.float32).reshape(-1, 2) for spans in (first, second))
    common: Matrix = np.minimum(a[:, 1:], b[:, 1]) - np.maximum(a[:, :1], b[:, 0])
    return common.clip(min=0)


def _disjoint(spans: Iterable[Span]) -> list[Span]:
    """In order, without empty spans, and with overlapping ones joined."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start < found[-1][1]:
            found[-1] = found[-1][0], max(end, found[-1][1])
        elif start < end:
            found.append((start, end))
    return found
