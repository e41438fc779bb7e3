"""Korean personal names, which a model is apt to swap for better-known ones."""

import re
from collections.abc import Iterator, Sequence

from kiwipiepy import Token

from app.text.protect import Protected
from model_store.romanization import NAME_SYLLABLES, SURNAMES, full_name, jamo

NAME = re.compile(f"({'|'.join(SURNAMES)})([{NAME_SYLLABLES}]{{2}})")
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


def _spellings(hangul: str) -> str:
    return "[- ]?".join(
        INITIALS.get(initial, initial) + VOWELS.get(vowel, vowel) + FINALS.get(final, final)
        for initial, vowel, final in map(jamo, hangul)
    )
