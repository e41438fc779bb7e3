"""Cutting a passage into sentences that a model can take."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from kiwipiepy import Token

from app.text.boundaries import sentence_starts
from app.text.dates import date_spans
from app.text.glossary import Glossary
from app.text.latin import latin_spans
from app.text.names import name_spans, proper_nouns
from app.text.numbers import number_spans
from app.text.passage import Passage
from app.text.protect import Protected, blanked, verbatim_spans
from model_store.korean import HANGUL, kiwi
from model_store.placeholders import PLACEHOLDERS
from model_store.tokenizers.base import Span

WINDOW = 1000  # characters given to Kiwi at once: it is worse than linear, and holds the GIL
MAX_CHARACTERS, MAX_CLAUSES = 220, 8
MAX_CLAUSES_IN_A_PART = 3  # of a sentence that had to be cut anyway
QUOTES = '"“”'
QUOTE = re.compile(f"[{QUOTES}]")
BULLET = re.compile(r"(?:[-–—•·▪◦*※○●■□◆◇▶▷→>#]+ |[•※○●■□◆◇▶▷①-⑳] ?|\(?\d{1,2}[.)] )")
PARTICLE = re.compile("(?:[은는이가을를에의와과도로]|으로|에서|처럼) ")
JOINT, SUFFIX = re.compile("[-/._:@=]?"), re.compile(r"\.[a-z]{1,5}(?=[가-힣 ]|$)")
Fits = Callable[[str], bool]


@dataclass(frozen=True)
class Sentence:
    passage: Passage
    start: int  # in the passage
    end: int
    protected: Sequence[Protected] = ()  # in order, none overlapping
    names: Sequence[Span] = ()  # the proper nouns outside those

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]


def whole_line(passage: Passage) -> Iterator[Sentence]:
    """For a model that does not read Korean."""
    if match := re.search(r"\S(?:.*\S)?", passage.text):
        yield Sentence(passage, *match.span())


def split(passage: Passage, glossary: Glossary | None, fits: Fits) -> Iterator[Sentence]:
    """The sentences that hold Korean. With no glossary at all, nothing is protected."""
    text = passage.text
    if not HANGUL.search(text):
        return
    verbatim = _merged(passage, verbatim_spans(text))
    ends = [span.end for span in verbatim]
    position = 0
    while position < len(text):
        end = min(len(text), position + WINDOW)
        if end < len(text):
            end = max(text.rfind(" ", end - WINDOW // 2, end), 0) or end
        nearby = verbatim[bisect_left(ends, position + 1) : bisect_left(ends, end) + 1]
        inside = [span for span in nearby if span.start < end]
        end = max([end, *(span.end for span in inside)])
        window = _Window(text[position:end], _shifted(inside, -position), glossary, fits)
        pieces = list(window.pieces())
        # The window may have cut its last sentence short: that one begins the next window.
        following = pieces.pop()[0] if end < len(text) and len(pieces) > 1 else end - position
        for piece in pieces:
            start, stop = window.trimmed(*piece)
            if window.has_korean(start, stop):
                sentence = Sentence(passage, position + start, position + stop)
                protected = _shifted(window.within(start, stop), position)
                names = [
                    (position + a, position + b) for a, b in window.names if start <= a < b <= stop
                ]
                yield replace(sentence, protected=protected, names=names) if glossary else sentence
        position += following


class _Window:
    """A bounded stretch of a passage, analysed once."""

    def __init__(
        self, text: str, verbatim: list[Protected], glossary: Glossary | None, fits: Fits
    ) -> None:
        self.text, self.fits = text, fits
        emoji = [span for span in verbatim if span.kind == "emoji"]
        # Kiwi reads what is protected as a foreign word, and an emoji as a pause.
        readable = blanked(blanked(text, verbatim, "X"), emoji, " ")[:WINDOW]
        self.morphemes: list[Token] = kiwi().tokenize(readable) if HANGUL.search(readable) else []
        self.unprotected = blanked(text, verbatim)
        terms = glossary.spans(self.unprotected, self.morphemes) if glossary else ()
        spans = [*verbatim, *terms]
        spans += name_spans(blanked(text, spans), self.morphemes)
        for find in (latin_spans, date_spans, number_spans):
            spans += find(blanked(text, spans))
        self.spans = sorted(spans, key=lambda span: span.start)
        self.names = proper_nouns(blanked(text, spans), self.morphemes)
        self.span_starts = [span.start for span in self.spans]
        self.clause_ends = [token.end for token in self.morphemes if token.tag in {"EC", "EF"}]
        self.uncuttable = {p for span in self.spans for p in range(span.start + 1, span.end)}

    def pieces(self) -> Iterator[Span]:
        starts = sorted(sentence_starts(self.unprotected, self.morphemes) - self.uncuttable)
        for start, end in pairwise([0, *starts, len(self.text)]):
            yield from self._parts(start, end, MAX_CLAUSES)

    def within(self, start: int, end: int) -> list[Protected]:
        return self.spans[bisect_left(self.span_starts, start) : bisect_left(self.span_starts, end)]

    def has_korean(self, start: int, end: int) -> bool:
        return bool(HANGUL.search(self.unprotected, start, end))

    def trimmed(self, start: int, end: int) -> Span:
        """Without the spaces, bullets, emoji and outer quotes round it, which stay in place."""
        emoji = [span for span in self.within(start, end) if span.kind == "emoji"]
        leading = {s.start: s.end for s in emoji if not PARTICLE.match(self.text, s.end)}
        trailing = {span.end: span.start for span in emoji}
        while start < end:
            bullet = BULLET.match(self.unprotected, start, end)
            if self.text[start] == " " or start in leading:
                start = leading.get(start, start + 1)
            elif bullet and bullet.end() not in self.uncuttable:
                start = bullet.end()
            elif self.text[end - 1] == " " or end in trailing:
                end = trailing.get(end, end - 1)
            else:
                break
        return _unquoted(self.unprotected, start, end)

    def _parts(self, start: int, end: int, clauses: int) -> Iterator[Span]:
        """The sentence if a model can take it, else its halves, cut at the best boundary."""
        spans = self.within(start, end)
        hidden = [span for span in spans if span.check is None]
        shown = blanked(self.text[start:end], _shifted(hidden, -start), "\0")
        shown = re.sub("\0+", PLACEHOLDERS[0], shown)
        count = bisect_left(self.clause_ends, end - 1) - bisect_left(self.clause_ends, start + 1)
        short = len(shown) <= MAX_CHARACTERS and len(spans) <= len(PLACEHOLDERS)
        if not self.has_korean(start, end) or (short and count <= clauses and self.fits(shown)):
            yield start, end
            return
        cuts = [place for place in range(start + 1, end) if place not in self.uncuttable]
        if not cuts:
            yield start, end
            return
        # The strongest boundary wins, unless it is far from the middle.
        middle = max(
            cuts, key=lambda p: self._strength(p) - 20 * ((p - start) / (end - start) - 0.5) ** 2
        )
        clauses = clauses if count <= 2 * MAX_CLAUSES else MAX_CLAUSES_IN_A_PART
        yield from self._parts(start, middle, clauses)
        yield from self._parts(middle, end, clauses)

    def _strength(self, place: int) -> int:
        if self.text[place] != " ":
            return 0
        before = self.text[place - 1]
        ends_clause = place - (before == ",") in self.clause_ends
        return 1 + 2 * ends_clause + (before in ",;:") + 3 * (before in ".!?")


def _unquoted(text: str, start: int, end: int) -> Span:
    """A model invents speech to go with a quotation mark whose partner is in another sentence."""
    sentence = text[start:end]
    inside = sentence.strip(QUOTES + " ")
    if QUOTE.search(inside.replace('""', "")):
        return start, end
    left = sentence.index(inside)
    if '""' not in inside:
        return start + left, start + left + len(inside)
    # A spreadsheet doubles the marks in a cell, and puts one more at each end.
    opening, closing = sentence[:left].count('"') % 2, sentence[left + len(inside) :].count('"') % 2
    return start + opening, start + len(sentence[: len(sentence) - closing].rstrip())


def _shifted(spans: Sequence[Protected], by: int) -> list[Protected]:
    return [replace(span, start=span.start + by, end=span.end + by) for span in spans]


def _merged(passage: Passage, spans: Iterable[Protected]) -> list[Protected]:
    """Verbatim text that hangs together, as `{dir}/{file}.txt` does, travels as one."""
    marked, text = {mark.place for mark in passage.marks}, passage.text
    merged: list[Protected] = []
    for span in spans:
        start, end = span.start, span.end
        if span.kind == "verbatim":
            last = merged[-1] if merged and merged[-1].kind == "verbatim" else None
            if (
                last
                and JOINT.fullmatch(text, last.end, start)
                and marked.isdisjoint(range(last.end, start + 1))
            ):
                start = merged.pop().start
            if (suffix := SUFFIX.match(text, end)) and end not in marked:
                end = suffix.end()
        merged.append(Protected(start, end, span.kind))
    return merged
