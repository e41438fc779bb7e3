"""The user's terms, matched on morphemes: with any particle, but never inside another word."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from kiwipiepy import Token

from app.text.passage import Passage
from app.text.protect import Protected
from model_store.errors import OmgimError

MAX_TERM_LENGTH = 100
NOMINAL = ("NNG", "NNP", "NR", "XPN", "XR", "SL", "SH")
FOLLOWERS = ("J", "E", "XS", "VCP")  # particles, endings and suffixes
ATTACHED = {"들", "님", "씨", "측", "용"}  # suffixes that leave a term meaning what it did


class Glossary:
    def __init__(self, entries: Mapping[str, str]) -> None:
        self.trie: dict[str, Any] = {}  # by character, less spaces; "" holds a term's English
        for term, english in entries.items():
            key = Passage(term).add_text(0, len(term)).text.replace(" ", "")
            if not key or not english.strip():
                raise OmgimError("a glossary entry has an empty side")
            if max(len(term), len(english)) > MAX_TERM_LENGTH:
                raise OmgimError(f"a glossary entry is over {MAX_TERM_LENGTH} characters")
            node = self.trie
            for character in key:
                node = node.setdefault(character, {})
            node[""] = " ".join(english.split())

    def spans(self, text: str, morphemes: Sequence[Token]) -> Iterator[Protected]:
        """The longest terms first. `morphemes` are Kiwi's, of this text."""
        if not self.trie:
            return
        cuts = _cuts(text, morphemes)
        starts = cuts - {token.start for token in morphemes if token.tag.startswith(FOLLOWERS)}
        found = [span for start in starts for span in self._from(start, text, cuts)]
        taken: set[int] = set()
        for span in sorted(found, key=lambda span: (span.start - span.end, span.start)):
            if taken.isdisjoint(range(span.start, span.end)):
                taken.update(range(span.start, span.end))
                yield span

    def _from(self, start: int, text: str, cuts: set[int]) -> Iterator[Protected]:
        node = self.trie
        for place in range(start, len(text)):
            if text[place] == " " and place > start:
                continue
            if text[place] not in node:
                return
            node = node[text[place]]
            if "" in node and place + 1 in cuts:
                yield Protected(start, place + 1, "term", node[""])


def _cuts(text: str, morphemes: Sequence[Token]) -> set[int]:
    """Where a term may start or end: between morphemes, but not within a compound or a verb."""
    cuts = {place for token in morphemes for place in (token.start, token.end)}
    for token, following in zip(morphemes, [*morphemes[1:], None], strict=False):
        if token.tag.startswith("V"):  # a stem is not the noun that is spelled like it
            cuts.discard(token.end)
        if following and following.start == token.end and token.tag in NOMINAL:
            joined = following.tag in NOMINAL or following.tag in {"XSN", "XSV", "XSA"}
            one_script = text[token.end - 1].isascii() == text[token.end].isascii()
            if joined and one_script and following.form not in ATTACHED:
                cuts.discard(token.end)
    return cuts
