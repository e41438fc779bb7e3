"""Names, which a model is apt to drop, or to swap for better-known ones."""

import re
from collections.abc import Iterator, Sequence

from kiwipiepy import Token

from app.text.protect import Protected
from model_store.romanization import (
    NAME_SYLLABLES,
    SURNAMES,
    full_name,
    jamo,
    place_name,
    sounds_like,
)
from model_store.tokenizers.base import Span

NAME = re.compile(f"({'|'.join(SURNAMES)})([{NAME_SYLLABLES}]{{2}})")
PROPER_NOUN = re.compile("[가-힣]{2,12}")
CAPITALISED = re.compile(r"([A-Z][\w-]*)(?=( [A-Z][\w-]*)?)")  # and the one after it
SPELT_NAME = re.compile("[A-Z][a-z]{2,}")
STEM = 4  # letters that a name shares with its other forms: Norway, Norwegian
GUESS = 0.4  # the confidence under which a name that sounds nothing like the Korean is a guess
HONORIFIC = re.compile(" ?[씨님]")
TITLE = re.compile(
    " (?:교수|박사|대표|의원|장관|회장|사장|[부과팀원국실]장|기자|작가|감독|선수|선생|변호사|학생)"
    "|이?라고 (?:합니다|해요)"
)
COMMON_SURNAMES = set("김이박최정강윤장임한")
# How else people spell each sound in their own names: Park for 박, Young for 영.
INITIALS = {"": "[rlyw]?h?", "g": "[gk]", "d": "[dt]", "b": "[bp]", "r": "[rl]?", "j": "(?:j|ch)"}
INITIALS |= {"s": "sh?", "n": "[nr]"}
VOWELS = {
    "a": "a[hr]?",
    "ae": "a[ei]",
    "eo": "(?:eo|ou?|uh?)",
    "yeo": "y(?:eo|ou?|u)",
    "ye": "ya?e",
    "o": "oh?",
    "oe": "o[ei]",
    "u": "(?:u|oo)",
    "wo": "we?o",
    "yu": "y(?:u|o[ou])",
    "eu": "e?u",
    "ui": "(?:e?ui|ee|i)",
    "i": "(?:i|ee)",
}
FINALS = {"k": "(?:c?k|g)", "p": "[pb]"}


def name_spans(text: str, morphemes: Sequence[Token]) -> Iterator[Protected]:
    """Many words look like a name (표현식, 강원도, 조애나), so one needs a title to count."""
    for token in morphemes:
        if not (name := NAME.fullmatch(text, token.start, token.end)):
            continue
        honoured = HONORIFIC.match(text, token.end)
        if token.oov:  # a foreign name's syllables tend to end in vowels
            native = name[1] in COMMON_SURNAMES or any(jamo(syllable)[2] for syllable in name[2])
            sure = native and (honoured or TITLE.match(text, token.end))
        else:
            sure = token.tag == "NNP" and name[1] in COMMON_SURNAMES and honoured
        if sure:
            family, given = f"(?:{SURNAMES[name[1]]}|{_spellings(name[1])})", _spellings(name[2])
            check = rf"(?i)\b(?:{family},? ?{given}|{given} {family})\b"
            yield Protected(*name.span(), "person", full_name(name[1], name[2]), check)


def proper_nouns(text: str, morphemes: Sequence[Token]) -> list[Span]:
    return [t.span for t in morphemes if t.tag == "NNP" and PROPER_NOUN.fullmatch(text, *t.span)]


def is_spelt(name: str, english: str) -> bool:
    """Whether a word of the translation, or two together, sound like the name."""
    found = CAPITALISED.findall(english)
    return any(sounds_like(name, a) or (b and sounds_like(name, a + b)) for a, b in found)


def missed_spelling(name: str, alone: Sequence[str], confidence: float, english: str) -> str | None:
    """What `english` lacks for a name, judged by the name's own translations, best first."""
    alike = [form for form in alone if SPELT_NAME.fullmatch(form) and sounds_like(name, form)]
    right = alike if alike and confidence < GUESS else alone  # a guess does not excuse a swap
    said = (re.search(rf"(?i)\b{re.escape(form[:STEM])}", english) for form in right)
    if not SPELT_NAME.fullmatch(alone[0]) or any(said):  # Kiwi takes some common nouns for names
        return None
    return next(iter(alike), place_name(name) if confidence < GUESS else None)


def _spellings(hangul: str) -> str:
    return "[- ]?".join(
        INITIALS.get(initial, initial) + VOWELS.get(vowel, vowel) + FINALS.get(final, final)
        for initial, vowel, final in map(jamo, hangul)
    )
