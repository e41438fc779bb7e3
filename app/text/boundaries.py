"""Where sentences start: Kiwi's verdicts, less those it gets wrong, plus a few it misses."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kiwipiepy import Token

BRACKETED = re.compile(r"\([^()]{0,100}\)|\[[^\[\]]{0,100}\]")
QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|'[^']*'|‘[^’]*’")
QUOTING = re.compile(r"[\"'”’]? ?(?:이?라고|이?라는|이?라며|이?라면서|하고|하며|[고며는])(?= |$)")
FULL_STOP = re.compile(r"(?:[다요까]|[A-Za-z] [a-z]{2,})[.!?]+ ")
NO_FULL_STOP = re.compile(r"[^.!?]*+$")
OPENERS = ("NNG", "NNP", "NP", "MAG", "MAJ", "MM", "IC")


def sentence_starts(text: str, morphemes: Sequence[Token]) -> set[int]:
    starts = {*_by_kiwi(text, morphemes), *_unpunctuated(text, morphemes)}
    starts |= {match.end() for match in FULL_STOP.finditer(text)} - _inside(QUOTED, text)
    continuing = {token.start for token in morphemes if token.tag[0] in "JE"}
    starts -= continuing | _inside(BRACKETED, text) | {0, len(text)}
    return {start for start in starts if not QUOTING.match(text, start)}


def _by_kiwi(text: str, morphemes: Sequence[Token]) -> Iterator[int]:
    for before, token in pairwise(morphemes):
        # A verb that closes a bracketed aside does not close the sentence round it.
        aside = text[before.start] in ")]" and text[before.start - 1] not in ".!?"
        if token.sent_position != before.sent_position and not aside:
            yield token.start


def _unpunctuated(text: str, morphemes: Sequence[Token]) -> Iterator[int]:
    """With no full stop in sight, Kiwi often takes the 다 of a past tense for a connective."""
    for tense, ending, token in zip(morphemes, morphemes[1:], morphemes[2:], strict=False):
        closes = tense.tag == "EP" and ending.form == "다" and token.start > ending.end
        if closes and token.tag in OPENERS and NO_FULL_STOP.match(text, token.start):
            yield token.start


def _inside(pattern: re.Pattern[str], text: str) -> set[int]:
    return {place for m in pattern.finditer(text) for place in range(m.start() + 1, m.end())}
