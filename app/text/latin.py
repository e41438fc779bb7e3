"""Latin letters and digits in a Korean sentence: identifiers to hide, and words to copy."""

import re
from collections.abc import Iterator

from app.text.protect import Protected

MAX_SHOWN = 4  # characters: a model knows TV and DNA, but miscopies most longer names
_PART = "[A-Za-z0-9À-ÖØ-öø-ž_]"
_ENDS = rf"(?!{_PART}|[-./\\]{_PART}|::|\(\)|\+\+|\#)"
_UNIT = r"(?:km/h|m/s|[mk]ph|[kcm]?m[23]?|[km]g|m[lL]|ha)"
_WORD = rf"[A-Za-zÀ-ÖØ-öø-ž]++(?:-[A-Za-z]++|(?<!\w\w)(?:\.[A-Z])+)?{_ENDS}"
TOKEN = re.compile(
    rf"""(?<!{_PART})(?:
      (?:\+\d{{1,3}}[ -]\d{{1,4}}[ -]|\(?0\d{{1,2}}\)?[ ]?)\d{{3,4}}[ -]\d{{4}}(?!\d)  # a phone
    | (?P<quantity>  # which is left for the finder of numbers, or to the model
        \d{{1,3}}(?:,\d{{3}})++(?:\.\d++)?[a-z]*+ | \d{{1,4}}-\d{{1,4}}(?=[백천만억]|,\d{{3}})
      | (?:\d++(?:\.\d++)?(?:{_UNIT}|[glL])? | \d{{1,4}}[-/]\d\d? | {_UNIT}){_ENDS})
    | (?P<name>{_WORD}(?:(?:[,.]?[ ]|[ ]&[ ]|['’]){_WORD})*+)
    | (?:[A-Z]:\\|~?/|\.\.?/|--)?{_PART}++(?:(?:[-./\\]|::){_PART}++)*+(?:\(\)|\+\+|\#)?
    )""",
    re.VERBOSE,
)


def latin_spans(text: str) -> Iterator[Protected]:
    for match in TOKEN.finditer(text):
        if match["name"] and len(match[0]) <= MAX_SHOWN:
            check = rf"(?<![A-Za-z]){re.escape(match[0])}(?!(?!s\b)[A-Za-z])"
            yield Protected(*match.span(), "name", match[0], check)
        elif not match["quantity"]:
            yield Protected(*match.span(), "verbatim", match[0])
