"""Variants of aligned pairs that teach what the corpus lacks: placeholders, copying and typos."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from random import Random
from typing import NamedTuple

from model_store.placeholders import PLACEHOLDERS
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


def variant(pair: Aligned, words: Words, previous: Aligned, random: Random) -> Aligned:
    """One changed form of a pair, or the pair itself if the change drawn does not apply."""
    draw = random.random()
    if draw < 0.5:
        return with_placeholders(pair, _some(list(phrases(pair, words)), random), random)
    if draw < 0.62:
        return with_english(pair, _some(list(phrases(pair, words)), random))
    if draw < 0.66 and pair.source.endswith(".") and previous.source.endswith("."):
        return joined(previous, pair)
    return carelessly_typed(pair, words, random)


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


def with_placeholders(pair: Aligned, chosen: list[Phrase], random: Random) -> Aligned:
    """Serving numbers placeholders from the first; starting elsewhere trains the later ones."""
    first = 0 if random.random() < 0.5 else random.randrange(len(PLACEHOLDERS))
    marks = list(zip(chosen, (PLACEHOLDERS * 2)[first : first + len(PLACEHOLDERS)], strict=False))
    return _edited(pair, [(p.source, m) for p, m in marks], [(p.target, m) for p, m in marks])


def with_english(pair: Aligned, chosen: list[Phrase]) -> Aligned:
    """Latin-script words in a Korean sentence, to be copied."""
    return _edited(pair, [(p.source, pair.target[slice(*p.target)]) for p in chosen], [])


def carelessly_typed(pair: Aligned, words: Words, random: Random) -> Aligned:
    """No final punctuation, and perhaps spaces lost or strayed between morphemes."""
    edits = [(m.span(), "") for m in re.finditer(r"(?<=[가-힣])[.?!]$", pair.source)]
    if random.random() < 0.6:
        lost = random.choice([0.2, 0.5, 1.0])
        spaces = re.finditer(r"(?<=[가-힣]) (?=[가-힣])", pair.source)
        edits += [(m.span(), "") for m in spaces if random.random() < lost]
        for start in dict.fromkeys(words.spans[1:, 0].tolist()):
            if random.random() < 0.04 and pair.source[start - 1 : start + 1].isalpha():
                edits.append(((start, start), " "))
    return _edited(pair, edits, [])


def joined(first: Aligned, second: Aligned) -> Aligned:
    moved = _edited(second, [((0, 0), first.source + " ")], [((0, 0), first.target + " ")])
    return Aligned(moved.source, moved.target, first.links + moved.links)


def _some(candidates: list[Phrase], random: Random) -> list[Phrase]:
    chosen = [p for p in candidates if random.random() < (0.7 if p.rare else 0.25)]
    return chosen or random.sample(candidates, min(1, len(candidates)))


Edits = list[tuple[Span, str]]


def _edited(pair: Aligned, source: Edits, target: Edits) -> Aligned:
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
