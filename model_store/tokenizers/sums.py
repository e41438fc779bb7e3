"""The addition toy's characters: "16+75  " in, "_91  " out."""

import json
import re
from collections.abc import Sequence

from model_store.errors import OmgimError
from model_store.tokenizers.base import NOWHERE, Files, Tokenized, join_pieces

CHARACTERS = "0123456789+ _"
QUESTION_LENGTH, ANSWER_LENGTH = 7, 4


class SumTokenizer:
    kind = "sums"
    start, end = CHARACTERS.index("_"), CHARACTERS.index(" ")
    sizes = len(CHARACTERS), len(CHARACTERS)

    def __init__(self, files: Files) -> None:
        self.files = files
        self.step = -1 if json.loads(files["sums.json"])["reverse"] else 1

    @classmethod
    def of(cls, reverse: bool) -> "SumTokenizer":
        return cls({"sums.json": json.dumps({"reverse": reverse}).encode()})

    def encode_source(self, text: str) -> Tokenized:
        if not re.fullmatch(r" *[0-9]{1,3} *\+ *[0-9]{1,3} *", text):
            raise OmgimError("this model adds two numbers up to 999, written like 16+75")
        ids, spans = _padded(text, QUESTION_LENGTH)
        return Tokenized(text, ids[:: self.step], spans[:: self.step])

    def encode_target(self, text: str) -> Tokenized:
        ids, spans = _padded(text, ANSWER_LENGTH)
        return Tokenized(text, [self.start, *ids], [NOWHERE, *spans])

    def decode(self, ids: Sequence[int]) -> Tokenized:
        # A four-digit answer has no room for an end mark, so what follows it means nothing.
        ids = list(ids[:ANSWER_LENGTH])
        text, spans = join_pieces(CHARACTERS[id_] for id_ in ids)
        return Tokenized(text, ids, spans)


def _padded(text: str, length: int) -> tuple[list[int], list[tuple[int, int]]]:
    found = list(re.finditer(r"\S", text))
    padding = length - len(found)
    ids = [CHARACTERS.index(match[0]) for match in found] + [CHARACTERS.index(" ")] * padding
    return ids, [match.span() for match in found] + [NOWHERE] * padding
