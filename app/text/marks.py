"""Putting a sentence's inline markup round the right English words, by attention."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from app.text.passage import Mark
from app.text.sentences import Sentence
from model_store.engines.base import Matrix
from model_store.errors import OmgimError
from model_store.placeholders import PLACEHOLDERS
from model_store.tokenizers.base import Span

MAX_DEPTH = 100
CERTAIN = 1000  # outweighs any sum of shares
WORD = re.compile(rf"[{PLACEHOLDERS}]|\w+(?:['.,-]\w+)*%?")
ARTICLE = re.compile("(?i)an?|the")
Placed = list[tuple[int, Mark]]  # each mark with its place in the English, in writing order


@dataclass
class Element:
    """Its `open` or `close` is None when that tag is outside the sentence, or does not exist."""

    open: Mark | None = None
    close: Mark | None = None
    children: list["Element"] = field(default_factory=list)
    depth: int = 0


def marks_of(sentence: Sentence) -> Sequence[Mark]:
    """The marks inside a sentence, and those at its edges whose partner is inside."""
    marks = sentence.passage.marks
    if not marks:
        return ()
    first = bisect_right(marks, sentence.start, key=lambda mark: mark.place)
    last = bisect_left(marks, sentence.end, key=lambda mark: mark.place)
    elements = list(_descendants(_tree(marks[first:last])))
    unopened = {e.close.name for e in elements if e.close and not e.open}
    unclosed = {e.open.name for e in elements if e.open and not e.close and e.open.kind == "open"}
    start, end = first, last
    for index in range(
        first - 1, bisect_left(marks, sentence.start, key=lambda m: m.place) - 1, -1
    ):
        if marks[index].kind == "open" and marks[index].name in unopened:
            start = index
            unopened.remove(marks[index].name)
    for index in range(last, bisect_right(marks, sentence.end, key=lambda mark: mark.place)):
        if marks[index].kind == "close" and marks[index].name in unclosed:
            end = index + 1
            unclosed.remove(marks[index].name)
    return marks[start:end]


def placed(
    marks: Sequence[Mark], sentence: Sentence, english: str, share: Callable[..., Matrix]
) -> Placed:
    """`share(words, span)` is how much of each English word's attention a Korean span has."""
    words = [match.span() for match in WORD.finditer(english)]

    def arrange(parent: Element, first: int, last: int, edges: Span) -> Placed:
        """Give each child its own stretch of the words first..last, and so on down."""
        free = np.zeros(len(words), bool)
        free[first:last] = True
        runs: list[tuple[Span, Placed]] = []
        for child in sorted(parent.children, key=lambda child: bool(child.open and child.close)):
            left = child.open.place if child.open else sentence.start
            right = child.close.place if child.close else sentence.end
            start = end = 0
            if child.open and child.open.kind == "point":
                right = left
            if left < right and free.any():
                gains = np.where(free, share(words, (left, right)) - 0.4, -1e6)
                start, end = _best_run(
                    gains, None if child.open else first, None if child.close else last
                )
                if (
                    child.open
                    and end - start > 1
                    and ARTICLE.fullmatch(english[slice(*words[start])])
                ):
                    start += left > sentence.start or right < sentence.end
                free[start:end] = False
            span = (words[start][0], words[end - 1][1]) if start < end else None
            if not child.open:
                span = edges[0], span[1] if span else edges[0]
            elif not child.close or not span:
                span = span[0] if span else edges[1], edges[1]
            inner = arrange(child, start, end, span)
            opening = [(span[0], child.open)] if child.open else []
            runs.append((span, opening + inner + ([(span[1], child.close)] if child.close else [])))
        return [mark for _, marks in sorted(runs, key=lambda run: run[0]) for mark in marks]

    found = arrange(_tree(marks), 0, len(words), (0, len(english)))
    breaks = _wrapped([mark for mark in marks if mark.kind == "break"], english)
    return sorted(found + breaks, key=lambda entry: entry[0])


def _tree(marks: Sequence[Mark]) -> Element:
    stack = [Element()]
    for mark in marks:
        if mark.kind in {"open", "point"}:
            stack[-1].children.append(element := Element(mark))
            stack += [element] * (mark.kind == "open")
        elif mark.kind == "close":
            names = [element.open.name for element in stack if element.open]
            if mark.name in names:
                while (element := stack.pop()).open and element.open.name != mark.name:
                    pass
                element.close = mark
            else:  # it closes something that opened earlier, round all that came before it
                stack[-1].children = [Element(None, mark, stack[-1].children)]
                stack[0].depth += 1
        if len(stack) + stack[0].depth > MAX_DEPTH + 1:
            raise OmgimError(f"inline tags in a sentence are nested more than {MAX_DEPTH} deep")
    return stack[0]


def _descendants(parent: Element) -> Iterator[Element]:
    for child in parent.children:
        yield child
        yield from _descendants(child)


def _best_run(gains: Matrix, start: int | None, end: int | None) -> Span:
    """The stretch with the largest sum, from `start` or up to `end` where one is given."""
    sums = np.concatenate([[0], np.cumsum(gains, dtype=np.float64)])
    places = np.arange(len(sums))
    allowed = places[:, None] < places  # (start, end)
    if start is not None:
        allowed &= places[:, None] == start
    if end is not None:
        allowed &= places == end
    totals = np.where(allowed, sums - sums[:, None], -np.inf)
    first, last = divmod(int(totals.argmax()), len(sums))
    return (first, last) if totals[first, last] > -CERTAIN / 2 else (0, 0)


def _wrapped(breaks: list[Mark], english: str) -> Placed:
    """Line breaks at the spaces that even the lines out. One with no space to take is dropped."""
    spaces = [place for place, character in enumerate(english) if character == " "]
    found = []
    for number, mark in enumerate(breaks[: len(spaces)], 1):
        goal = len(english) * number / (len(breaks) + 1)
        spaces.remove(place := min(spaces, key=lambda space: abs(space - goal)))
        found.append((place, mark))
    return found
