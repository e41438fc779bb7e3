"""Finding the text that must come through a translation unchanged."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import regex

from app.text.passage import ATOM
from model_store.korean import kiwi

Kind = Literal["verbatim", "emoji", "name", "person", "term", "number", "month", "date", "time"]


@dataclass(frozen=True)
class Protected:
    start: int  # in the passage
    end: int
    kind: Kind
    english: str | None = None  # None: the user's own characters
    # A model translates better when it can read a word, so one that has a `check` is shown to it
    # first, and is swapped for a placeholder only if the translation then fails the check.
    check: str | None = None  # a regular expression


# Every pattern starts at the edge of a run or has a bounded length, which keeps matching linear.
_URL_CHARACTER = r"[A-Za-z0-9\-._~:/?\#\[\]@!$&*+,;=%|]"
_FOREIGN = r"[^\P{L}\p{Latin}\p{Hangul}\p{Han}\p{Common}]"  # letters that no model of ours reads
VERBATIM = regex.compile(
    rf"""
    (?<!`)(?P<ticks>`{{1,3}})(?!`).{{1,1000}}?(?<!`)(?P=ticks)(?!`)
    | (?P<scheme>(?i:https?://|(?<![a-z])(?:[a-z][a-z0-9+]{{1,15}}://|www\.|mailto:)))
      (?: {_URL_CHARACTER} | \({_URL_CHARACTER}{{0,200}}\) | \$?\{{[\w.]{{1,50}}\}}
        | '(?=[A-Za-z0-9])
        | (?<=[/=\#_+\-])[가-힣]{{1,50}}  # Hangul that begins a path segment or a value
      )++
    | (?<![A-Za-z0-9._%+\-])[A-Za-z0-9._%+\-]++@[A-Za-z0-9\-]++(?:\.[A-Za-z0-9\-]++)+
    | [$\#]?\{{\{{\{{?[^{{}}]{{0,200}}\}}\}}\}}? | [$\#%]?\{{[^{{}}\s]{{0,100}}\}}
    | \{{%[^{{}}]{{0,200}}%\}} | \{{\ [A-Za-z_][\w.]{{0,100}}\ \}}
    | %(?:\d{{1,2}}\$|\(\w{{1,50}}\))?[-+\#0]?\d{{0,2}}(?:\.\d{{1,2}})?(?:ll?)?
      [sdifuxX@](?![A-Za-z])
    | %[A-Z_]{{2,50}}% | \$[A-Za-z_][A-Za-z0-9_]*+ | \\[nt] | <[/!]?[A-Za-z-][^<>가-힣]{{0,200}}>
    | &\#?[A-Za-z0-9]{{2,10}};
    | (?<![\w])[@\#][A-Za-z_][A-Za-z0-9_]*+
    | {ATOM} | [\p{{Private_Use}}▁]++
    | (?P<emoji>(?:[\#*0-9]\ufe0f?\u20e3
        | (?![©®™])[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}\p{{Emoji_Modifier}}]
          [\ufe0e\ufe0f\U000e0020-\U000e007f]*+
        | [©®™]\ufe0f)++)
    | [©®™] | {_FOREIGN}++(?:\ {_FOREIGN}++)*+
    """,
    regex.VERBOSE,
)


def verbatim_spans(text: str) -> Iterator[Protected]:
    """Code, URLs, addresses, template variables, emoji, and whatever looks like a placeholder."""
    for match in VERBATIM.finditer(text):
        start, end = match.span()
        if match["scheme"]:
            end = start + len(_without_particle(match[0].rstrip(".,!?;:]*")))
        yield Protected(start, end, "emoji" if match["emoji"] else "verbatim")


def _without_particle(url: str) -> str:
    """A URL that ends in Hangul has swallowed whatever was attached to it."""
    tail = re.split("[^가-힣]", url[-50:])[-1]
    morphemes = kiwi().tokenize(f"X{tail}") if tail else []
    attached = (t.start - 1 for t in morphemes if t.tag[0] == "J" or t.tag == "VCP")
    return url.removesuffix(tail[next(attached, len(tail)) :])


def blanked(text: str, spans: list[Protected], filler: str = ATOM) -> str:
    """The text at the same length, with these spans hidden from whatever searches it next."""
    parts, done = [], 0
    for span in sorted(spans, key=lambda span: span.start):
        parts += [text[done : span.start], filler * (span.end - span.start)]
        done = span.end
    return "".join([*parts, text[done:]])
