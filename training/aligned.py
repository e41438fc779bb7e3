"""A pair with its word links: the phrases that translate each other, and edits that keep links."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from model_store.tokenizers.base import Span
from training.alignment import UNLINKED, Links
from training.words import Words

NOUNS = {"NNG", "NNP", "SL", "SH", "W_URL", "W_EMAIL", "W_HASHTAG", "W_MENTION", "W_SERIAL"}
NUMBERS = {"SN", "NR"}
NAMES = NOUNS - {"NNG"}
VERB_MAKERS = {"XSV", "XSA", "XSA-I", "XSM"}  # after one of these, a noun is half of a verb
EDGE_WORDS = re.compile(r"(?i)the|an?|of|in|on|at|to|for|and|s|\W")
NAME_BEFORE = re.compile(r"(?:\w-|(?<=\w )[A-Z]\w* )$")  # the rest of a half-linked name
NAME_AFTER = re.compile(r"-\w| [A-Z][a-z]")
MAGNITUDE = re.compile(r" (?:thousand|million|billion|trillion)\b")


@dataclass(frozen=True)
class Aligned:
    source: str
    target: str
    links: list[tuple[Span, Span]]  # source characters, and the target word that translates them


class Phrase(NamedTuple):
    source: Span
    target: Span
    rare: bool  # a name or a number, which is what users protect most


def aligned(source: Words, target: Words, links: Links) -> Aligned:
    left, right = source.spans.tolist(), target.spans.tolist()
    spans = [
        (tuple(left[link]), tuple(span))
        for link, span in zip(links.tolist(), right, strict=True)
        if link != UNLINKED
    ]
    return Aligned(source.text, target.text, spans)


def phrases(pair: Aligned, words: Words) -> Iterator[Phrase]:
    """Runs of nouns or numbers whose translation is one stretch that translates nothing else."""
    tags = [key.rpartition("/")[2] for key in words.keys]
    spans = words.spans.tolist()
    kinds = groupby(range(len(tags)), lambda i: (tags[i] in NOUNS, tags[i] in NUMBERS))
    for (noun, number), indices in kinds:
        run = list(indices)
        if not (noun or number) or VERB_MAKERS.intersection(tags[run[-1] + 1 : run[-1] + 2]):
            continue
        start, end = spans[run[0]][0], spans[run[-1]][1]
        inside = [
            (left, right)
            for left, right in pair.links
            if start <= left[0] < end and not EDGE_WORDS.fullmatch(pair.target[slice(*right)])
        ]
        if not inside or (noun and len({left for left, _ in inside}) < len(run)):
            continue
        first, last = inside[0][1][0], inside[-1][1][1]
        if number and (magnitude := MAGNITUDE.match(pair.target, last)):
            last = magnitude.end()
        foreign = any(first <= r[0] < last and not start <= s[0] < end for s, r in pair.links)
        cut = NAME_BEFORE.search(pair.target, 0, first) or NAME_AFTER.match(pair.target, last)
        if not foreign and not cut and (noun or pair.target[first].isdigit()):
            yield Phrase((start, end), (first, last), number or tags[run[0]] in NAMES)


Edits = list[tuple[Span, str]]


def edited(pair: Aligned, source: Edits, target: Edits) -> Aligned:
    links = [(_moved(left, source), _moved(right, target)) for left, right in pair.links]
    return Aligned(_applied(pair.source, source), _applied(pair.target, target), links)


def _applied(text: str, edits: Edits) -> str:
    for (start, end), new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _moved(span: Span, edits: Edits) -> Span:
    """Where a span is after the edits. One inside a replacement becomes all of it."""
    start, end = span
    for (left, right), new in sorted(edits, reverse=True):
        growth = len(new) - (right - left)
        if right <= start:
            start, end = start + growth, end + growth
        elif left < end:
            start, end = min(start, left), max(end, right) + growth
    return start, end
