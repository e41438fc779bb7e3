"""A run of text as a model should read it, with each character's place in the document."""

import re
import unicodedata
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from model_store.tokenizers.base import Span

ATOM = "\ufffc"  # stands in a passage for markup that moves like a word, such as <code>…</code>
INVISIBLE = "\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
# What does not read as itself: decomposed syllables and accents, wide forms, odd spaces.
ODD = re.compile(
    f"(?:[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?|[가-힣][\u11a8-\u11c2]"
    f"|[^\\s{INVISIBLE}][\u0300-\u036f]{{1,4}}|[\uff01-\uffee]|\\s{{2,}}|[^\\S ])|[{INVISIBLE}]+"
)
ERASED = re.compile(f"[{INVISIBLE}]")


class Mark(NamedTuple):
    """Markup that takes no room in the text: a tag, a comment, or a line break inside a cue."""

    place: int  # in the passage: before this character
    span: Span  # in the document
    kind: Literal["open", "close", "point", "break"]
    name: str = ""


@dataclass
class Passage:
    """No sentence runs from one passage into the next. A document's reader builds them."""

    document: str
    escape: Callable[[str], str] = str  # makes English safe to write into this document
    nested: bool = False  # an attribute, which lies inside a tag of a later passage
    parts: list[str] = field(default_factory=list)
    starts: "array[int]" = field(default_factory=lambda: array("i"))  # in the document
    ends: "array[int]" = field(default_factory=lambda: array("i"))
    marks: list[Mark] = field(default_factory=list)

    @property
    def text(self) -> str:
        if len(self.parts) != 1:
            self.parts = ["".join(self.parts)]
        return self.parts[0]

    def add_text(self, start: int, end: int) -> "Passage":
        """Add the document's own characters, cleaned."""
        for odd in ODD.finditer(self.document, start, end):
            self._add_plain(start, odd.start())
            form: Literal["NFKC", "NFC"] = "NFKC" if odd[0] >= "\uff01" else "NFC"
            self.add(unicodedata.normalize(form, odd[0]), odd.span())
            start = odd.end()
        self._add_plain(start, end)
        return self

    def add(self, text: str, span: Span) -> None:
        """Add characters that all stand for one stretch of the document, as an entity's do."""
        text = " " if text.isspace() else ERASED.sub("", text)
        if not text or (text == " " and self._after_space()):
            if self.ends and self.ends[-1] == span[0]:
                self.ends[-1] = span[1]
            return
        self.parts.append(text)
        self.starts.extend([span[0]] * len(text))
        self.ends.extend([span[1]] * len(text))

    def mark(
        self, span: Span, kind: Literal["open", "close", "point", "break"], name: str = ""
    ) -> None:
        self.marks.append(Mark(len(self.starts), span, kind, name))
        if kind == "break":
            self.add(" ", span)

    def span(self, start: int, end: int) -> Span:
        """Where these characters are in the document."""
        return self.starts[start], self.ends[end - 1]

    def stretches(self, start: int, end: int) -> list[Span]:
        """The parts of the document that these characters stand for, without marks between them."""
        return list(dict.fromkeys(zip(self.starts[start:end], self.ends[start:end], strict=True)))

    def original(self, start: int, end: int) -> str:
        """These characters as the user wrote them."""
        return "".join(self.document[left:right] for left, right in self.stretches(start, end))

    def _add_plain(self, start: int, end: int) -> None:
        if start < end and self.document[start] == " " and self._after_space():
            start += 1
        if start < end:
            self.parts.append(self.document[start:end])
            self.starts.extend(range(start, end))
            self.ends.extend(range(start + 1, end + 1))

    def _after_space(self) -> bool:
        return bool(self.parts) and self.parts[-1].endswith(" ")
