"""Sentences cut into the units that get aligned: Korean morphemes and English words."""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from model_store.korean import kiwi

ENGLISH_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+|\S")
STEM_LENGTH = 5


@dataclass(frozen=True, slots=True)
class Words:
    text: str
    keys: tuple[str, ...]  # what the aligner counts; for Korean, "form/TAG"
    spans: NDArray[np.int16]  # (words, 2): start and end in the text


def korean_words(texts: Iterable[str]) -> Iterator[Words]:
    for tokens, text in kiwi().tokenize(texts, echo=True):
        yield _words(text, [(f"{t.form}/{t.tag}", (t.start, t.end)) for t in tokens])


def english_words(text: str) -> Words:
    """A word's first letters stand for it, so that its inflections are counted together."""
    matches = ENGLISH_WORD.finditer(text)
    return _words(text, [(m[0].lower()[:STEM_LENGTH], m.span()) for m in matches])


def _words(text: str, units: list[tuple[str, tuple[int, int]]]) -> Words:
    spans = np.array([span for _, span in units], np.int16).reshape(-1, 2)
    return Words(text, tuple(sys.intern(key) for key, _ in units), spans)
