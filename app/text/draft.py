"""A model's English, mended so that each placeholder stands in it exactly once."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from app.text.loops import loops
from app.text.masking import Masked
from app.text.numbers import IN_PERCENT, PERCENT
from app.text.protect import Protected
from model_store.engines.base import Matrix
from model_store.placeholders import PLACEHOLDER
from model_store.tokenizers.base import Span, Tokenized

LEADS_A_NOUN = re.compile(r"(?i)the|an?|of|in|on|at|to|for|with|by|from|is|are|was|were")
LOWER_CASE_SENTENCE = re.compile(r"([a-z]+)\b.*[.!?]")
LATIN_NAME = re.compile(r"[^\W\d_]+(?:[ '-][^\W\d_]+){0,7}")
REMNANT = re.compile(r"(?![AI]$)[A-Z]{1,2}-?\d{0,3}|\d{1,2}")  # of a stand-in such as X1, miscopied
CURRENCIES = {  # what we write, and how a model may have written it
    "원": ("won", "[Ww]on|₩|KRW"),
    "달러": ("dollars", "[Dd]ollar|[$]|USD"),
    "유로": ("euros", "[Ee]uro|€|EUR"),
    "엔": ("yen", "[Yy]en|¥|JPY"),
}
MONEY = re.compile(r" ?(원|달러|유로|엔)(?:[은이을에의으과도만입인]|짜리|까지|부터|씩|\b)")
PREPOSITIONS = {"month": "in", "date": "on", "time": "at"}


@dataclass
class Draft:
    text: str
    spans: list[Span]  # of each row of `weights`
    weights: Matrix | None  # the model's rows, then one for each placeholder that was put back

    def replace(self, start: int, end: int, new: str) -> None:
        growth = len(new) - (end - start)

        def moved(left: int, right: int) -> Span:
            if right <= start:
                return left, right
            if left >= end:
                return left + growth, right + growth
            return min(left, start), max(right + growth, start + len(new))

        self.text = self.text[:start] + new + self.text[end:]
        self.spans = [moved(*span) for span in self.spans]


def mended(masked: Masked, source: Tokenized, target: Tokenized, weights: Matrix | None) -> Draft:
    draft = Draft(target.text, list(target.spans), weights)
    while loop := next(loops(draft.text, masked.text), None):
        draft.replace(*loop, "")
    for match in reversed(list(PLACEHOLDER.finditer(draft.text))):
        if match[0] not in masked.hidden or match.start() > draft.text.index(match[0]):
            spaced = draft.text[match.start() - 1 : match.start()] == " "
            leading = match.start() == 0 and draft.text[1:2] == " "
            draft.replace(match.start() - spaced, match.end() + leading, "")
    for placeholder, span in masked.hidden.items():
        if placeholder not in draft.text:
            _put_back(draft, placeholder, source)
        _drop_respelling(draft, placeholder, span)
        _fit_in(draft, placeholder, span, masked)
    # Dictionary entries, which are in lower case, leave their mark on a sentence's first word.
    if (first := LOWER_CASE_SENTENCE.fullmatch(draft.text)) and first[1] not in masked.text:
        draft.text = draft.text[0].upper() + draft.text[1:]
    return draft


def _put_back(draft: Draft, placeholder: str, source: Tokenized) -> None:
    assert draft.weights is not None
    at = source.text.index(placeholder)
    columns = np.array([start <= at < end for start, end in source.spans], np.float32)
    start, end = _place_for(draft, draft.weights @ columns, source.text, placeholder)
    before = " " * (draft.text[:start][-1:] not in {"", *" ("})
    after = " " * (draft.text[end : end + 1] not in {"", *" .,!?)"})
    draft.replace(start, end, "")
    draft.replace(start, start, before + placeholder + after)
    draft.spans.append((start + len(before), start + len(before) + 1))
    draft.weights = np.vstack([draft.weights, columns / max(columns.sum(), 1)])


def _place_for(draft: Draft, looks: Matrix, korean: str, placeholder: str) -> Span:
    """Its own empty brackets, or else beside the word that looked at it hardest."""
    if f"({placeholder})" in korean and (brackets := re.search(r"(?<=\()\W?(?=\))", draft.text)):
        return brackets.span()
    words = list(re.finditer(r"[^\s.,!?]+", draft.text))
    if not words:
        return 0, 0
    word = max(words, key=lambda word: _most(looks, draft.spans, word.span()))
    if REMNANT.fullmatch(word[0]) and word[0] not in korean:
        return word.span()
    place = word.end() if LEADS_A_NOUN.fullmatch(word[0]) else word.start()
    return place, place


def _most(values: Matrix, spans: list[Span], word: Span) -> float:
    inside = (v for v, (s, e) in zip(values, spans, strict=True) if s < word[1] and word[0] < e)
    return float(max(inside, default=0))


def _drop_respelling(draft: Draft, placeholder: str, span: Protected) -> None:
    """Korean gives a name's own spelling after it, 라오니치(Raonic); English needs only that."""
    if (
        span.kind not in {"verbatim", "name"}
        or not span.english
        or not LATIN_NAME.fullmatch(span.english)
    ):
        return
    words = r"[\w'-]+ " * len(span.english.split())
    if found := re.search(rf"(?<![\w'-])({words})\({placeholder}\)", draft.text):
        alike = SequenceMatcher(None, found[1].lower().strip(), span.english.lower()).ratio()
        if alike > 0.65:
            draft.replace(found.end() - 1, found.end(), "")
            draft.replace(found.start(), found.end() - 2, "")


def _fit_in(draft: Draft, placeholder: str, span: Protected, masked: Masked) -> None:
    """Mend what the model could not get right without seeing the text."""
    english = span.english or masked.sentence.passage.text[span.start : span.end]
    korean_before, _, korean_after = masked.text.partition(placeholder)
    before, _, after = draft.text.partition(placeholder)
    start, end = len(before), len(before) + 1

    if span.kind == "number" and re.match(r"(?:st|nd|rd|th)\b", after):
        draft.replace(end, end + 2, _ordinal_suffix(english))
    money = span.kind == "number" and MONEY.match(korean_after)
    may_stick = span.kind == "number" or (span.kind == "term" and re.match(r"s\b", after))
    if money and not re.search(CURRENCIES[money[1]][1], draft.text):
        draft.replace(end, end, f" {CURRENCIES[money[1]][0]}" + " " * _sticks(after[:1]))
    elif span.kind == "number" and PERCENT.match(korean_after) and not IN_PERCENT.search(after):
        draft.replace(end, end, "%" + " " * _sticks(after[:1]))
    elif _sticks(after[:1]) and not _sticks(korean_after[:1]) and not may_stick:
        draft.replace(end, end, " ")
    elif english.endswith(".") and after.startswith("."):
        draft.replace(end, end + 1, "")

    if _sticks(before[-1:]) and not _sticks(korean_before[-1:]):
        draft.replace(start, start, " ")
    elif word := re.search(r"(?i)\b(an?|the|in|on|at) $", before):
        better = _leading_word(word[1].lower(), span, english)
        better = better.capitalize() if word[1][0].isupper() else better
        if better != word[1]:
            draft.replace(word.start(), word.end() - bool(better), better)


def _leading_word(word: str, span: Protected, english: str) -> str:
    if word in {"in", "on", "at"}:
        return PREPOSITIONS.get(span.kind, word)
    if span.kind in {*PREPOSITIONS, "person"} or re.match(r"(?i)(?:the|an?) ", english):
        return ""
    if word == "the" or span.kind != "term":
        return word
    vowel = r"(?i:(?!uni|us[eu]|eu|one)[aeiou]|hour|honest)|[FHLMNRSX](?![a-z])"
    return "an" if re.match(vowel, english) else "a"


def _ordinal_suffix(number: str) -> str:
    return "th" if number[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}.get(number[-1], "th")


def _sticks(character: str) -> bool:
    """Whether it would run into protected text and change how that reads."""
    return bool(re.match(r"[A-Za-z0-9]", character) or PLACEHOLDER.match(character))
