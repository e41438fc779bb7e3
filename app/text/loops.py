"""Telling a model's needless repetition from good English, and from what the source repeats."""

import re
from collections.abc import Iterator

from model_store.tokenizers.base import Span

PHRASE = r"\b(\w[\w'-]{0,20}(?: [\w'-]{1,20}){0,5}?)"
RUN = re.compile(rf"(?i){PHRASE}(?:[,.!?]? (?:and |or )?\1\b| \(\1\))+")
STUTTERS = [  # within a word
    re.compile(r"([a-z]{2,4}?)(\1{2,})"),  # Zimbabababawe
    re.compile(r"\b([a-z]{6,})((?:-\1\b)+)"),  # heat-resistant-resistant, but not win-win
    re.compile(r"(?<=\b[a-z]\.)([a-z]\.)(\1+)"),  # i.e.e.
]
CHANT = re.compile(r"[ㄱ-ㅣ]|([가-힣]{1,2})\1")  # what "hahaha" or "lalala" may stand for
GOOD_DOUBLE = re.compile(
    r"""(?ix) (?: you | it | had | that | in | do | no | yes | very | ha | bye ),?[ ]\w+
    | .*[.!?][ ].*
    | (?: more | less | \w+er | again | on | up | down | a?round | by | through | lots
        | hours | days | weeks | months | years | miles | hundreds | thousands | millions
      )[ ]and[ ]\w+"""
)


def loops(english: str, korean: str) -> Iterator[Span]:
    """The needless part of each phrase that follows itself, as in "a star star" or "X and X"."""
    for stutter in (found for pattern in STUTTERS for found in pattern.finditer(english)):
        if stutter[0] not in korean and not CHANT.search(korean):
            yield stutter.span(2)
    for run in RUN.finditer(english):
        allowed = max([1, *(len(_turns(source)) for source in RUN.finditer(korean))])
        turns = _turns(run)
        if len(turns) > allowed and (len(turns) > 2 or not GOOD_DOUBLE.fullmatch(run[0])):
            yield run.start() + turns[allowed - 1].end(), run.end()


def echoes(english: str, korean: str) -> bool:
    """Whether a run of words comes again, anywhere, more than the Korean accounts for."""
    words = re.findall(r"\w+", english.lower())
    if not (triples := _repeats(words, 3)):
        return False
    stems = re.findall(r"\b\w\w", korean)  # a word's start, since its particles change
    return triples > _repeats(stems, 1) or (_repeats(words, 4) > 0 and not _repeats(stems, 2))


def _repeats(words: list[str], length: int) -> int:
    runs = [tuple(words[start : start + length]) for start in range(len(words) - length + 1)]
    return len(runs) - len(set(runs))


def _turns(run: re.Match[str]) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?i)\b{re.escape(run[1])}\b", run[0]))
