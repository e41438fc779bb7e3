"""Putting a sentence's inline markup round the right English words, by attention."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from app.text.passage import Mark
from app.text.sentences import Sentence
from model_store.engines.base import Matrix
from model_store.errors import OmgimError
from model_store.placeholders import PLACEHOLDERS
from model_store.tokenizers.base import Span

MAX_DEPTH = 100
ENOUGH = 0.4  # of a word's attention, for it to belong inside an element
CERTAIN = 1000  # outweighs any sum of shares
WORD = re.compile(rf"[{PLACEHOLDERS}]|\w+(?:['.,-]\w+)*%?")
EMPHASIS = {"*", "**", "_", "__", "~~"}  # Markdown's, which would show if left round nothing
ARTICLE = re.compile("(?i)an?|the")
Share = Callable[[Sequence[Span], Span], Matrix]  # each English word's attention on a Korean span
Placed = list[tuple[int, Mark]]  # each mark with its place in the English, in writing order


@dataclass
class Element:
    """Its `open` or `close` is None when that tag is outside the sentence, or does not exist."""

    open: Mark | None = None
    close: Mark | None = None
    children: list["Element"] = field(default_factory=list)

    @property
    def runs_on(self) -> bool:
        return self.open is not None and self.open.kind == "open" and not self.close


def marks_of(sentence: Sentence) -> Sequence[Mark]:
    """The marks inside a sentence, and those at its edges whose partner is inside."""
    marks = sentence.passage.marks
    if not marks:
        return ()
    before, first, last, after = (
        bisect_left(marks, place, key=lambda mark: mark.place)
        for place in (sentence.start, sentence.start + 1, sentence.end, sentence.end + 1)
    )
    elements = list(_descendants(_tree(marks[first:last])))
    wanted = {("open", e.close.name) for e in elements if e.close and not e.open}
    wanted |= {("close", e.open.name) for e in elements if e.open and e.runs_on}
    for kind, outwards in (("open", range(before, first)[::-1]), ("close", range(last, after))):
        for index in outwards:
            if marks[index].kind == kind and (kind, marks[index].name) in wanted:
                wanted.remove((kind, marks[index].name))
                first, last = min(first, index), max(last, index + 1)
    return marks[first:last]


def placed(marks: Sequence[Mark], sentence: Sentence, english: str, share: Share) -> Placed:
    layout = _Layout(sentence, english, [m.span() for m in WORD.finditer(english)], share)
    tags = layout.arrange(_tree(marks), (0, len(layout.words)), (0, len(english)))
    breaks = _wrapped([mark for mark in marks if mark.kind == "break"], english)
    return sorted(tags + breaks, key=lambda entry: entry[0])


@dataclass(frozen=True)
class _Layout:
    sentence: Sentence
    english: str
    words: list[Span]
    share: Share

    def arrange(self, parent: Element, run: Span, edges: Span) -> Placed:
        """Give each child its own part of its parent's `run` of words, and so on down."""
        free = np.zeros(len(self.words), bool)
        free[slice(*run)] = True
        found: list[tuple[tuple[int, bool, int], Placed]] = []
        spare = edges[1]  # where an element with no word goes
        # An element that reaches outside the sentence is tied to an edge, so it chooses first.
        for child in sorted(
            parent.children, key=lambda child: bool(child.open and not child.runs_on)
        ):
            start, end = self._choose(child, run, free)
            free[start:end] = False
            left = right = spare if child.open else edges[0]
            if start < end:
                left = self.words[start][0] if child.open else edges[0]
                right = self.words[end - 1][1] if child.close else edges[1]
            spare = left if child.runs_on else spare
            inner = self.arrange(child, (start, end), (left, right))
            tags = [(left, child.open), *inner, (right, child.close)]
            if start == end and child.open and child.close and child.open.name in EMPHASIS:
                tags = tags[1:-1]
            found.append(
                ((left, child.runs_on, right), [(place, mark) for place, mark in tags if mark])
            )
        return [tag for _, tags in sorted(found, key=lambda entry: entry[0]) for tag in tags]

    def _choose(self, element: Element, run: Span, free: NDArray[np.bool]) -> Span:
        """The free words that attend most to the element's Korean."""
        whole = self.sentence.start, self.sentence.end
        opening, closing = element.open, element.close
        korean = opening.place if opening else whole[0], closing.place if closing else whole[1]
        if korean[0] >= korean[1] or not free.any() or (opening and opening.kind == "point"):
            return 0, 0
        gains = np.where(free, self.share(self.words, korean) - ENOUGH, -1e6)
        start, end = _best_run(gains, None if opening else run[0], None if closing else run[1])
        # An article attends to its noun, but "a <b>book</b>" is how people mark it.
        if opening and korean != whole and end - start > 1:
            start += bool(ARTICLE.fullmatch(self.english, *self.words[start]))
        return start, end


def _tree(marks: Sequence[Mark]) -> Element:
    stack, strays = [Element()], 0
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
                strays += 1
        if len(stack) + strays > MAX_DEPTH + 1:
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
