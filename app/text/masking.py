"""A sentence as a model is given it, and which of the model's answers to believe."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from app.text.loops import echoes, loops
from app.text.protect import Protected
from app.text.sentences import Sentence
from model_store.placeholders import PLACEHOLDERS
from model_store.tokenizers.base import Span

# Runs that are shown short: a long laugh says no more, and a spreadsheet's "" is one mark.
LAUGHTER = re.compile(r"([ㄱ-ㅣ])\1(?P<run>\1{2,})")
DOUBLED_QUOTE = re.compile('(?P<run>"")')
FIGURE = re.compile(r"\d(?:,?\d)+")  # not one digit, which may stand for a word, as 2 does for 두


@dataclass(frozen=True)
class Masked:
    sentence: Sentence
    text: str
    places: list[int]  # where each character starts in the passage, and where the last one ends
    hidden: dict[str, Protected]  # by placeholder

    @classmethod
    def of(cls, sentence: Sentence, also: Sequence[Protected] = ()) -> Self:
        """Hide what must be hidden, and `also` these spans that could have been shown."""
        spans = [span for span in sentence.protected if span.check is None or span in also]
        hidden = dict(zip(PLACEHOLDERS, spans, strict=False))
        source = sentence.passage.text
        edits = [(span.start, span.end, placeholder) for placeholder, span in hidden.items()]
        runs = [LAUGHTER, DOUBLED_QUOTE] if source.startswith('"') else [LAUGHTER]
        edits += [
            (*run.span("run"), run[0][0])
            for pattern in runs
            for run in pattern.finditer(source, sentence.start, sentence.end)
            if not any(span.start < run.end() and run.start() < span.end for span in spans)
        ]
        text, places, done = "", list[int](), sentence.start
        for start, end, character in sorted(edits):
            text += source[done:start] + character
            places += range(done, start + 1)
            done = end
        places += range(done, sentence.end + 1)
        return cls(sentence, text + source[done : sentence.end], places, hidden)

    def in_passage(self, span: Span) -> Span:
        return self.places[span[0]], self.places[span[1]]

    def failed(self, english: str) -> list[Protected]:
        """The spans that the model was shown and did not carry over."""
        shown = [s for s in self.sentence.protected if s.check and s not in self.hidden.values()]
        needed = Counter(span.check for span in shown if span.kind == "number")
        return [
            s for s in shown if len(re.findall(s.check or "", english)) < (needed[s.check] or 1)
        ]

    def lost(self, english: str) -> bool:
        return any(placeholder not in english for placeholder in self.hidden)

    def faults(self, english: str) -> int:
        """How much is plainly wrong with a translation, whatever its score."""
        miscounted = sum(english.count(placeholder) != 1 for placeholder in self.hidden)
        looping = any(loops(english, self.text)) + echoes(english, self.text)
        certain = miscounted + len(self.failed(english))
        return 3 * certain + looping + self._adds_a_figure(english) + 100 * (not english)

    def _adds_a_figure(self, english: str) -> bool:
        clock = any(span.kind == "time" for span in self.sentence.protected)  # 3시 is 3:00
        return not clock and len(FIGURE.findall(english)) > len(FIGURE.findall(self.text))
