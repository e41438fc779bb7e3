"""Whole-word vocabularies, as the classic recurrent models use them."""

import json
import re
from collections.abc import Sequence

from model_store.korean import kiwi
from model_store.tokenizers.base import NOWHERE, Files, Span, Tokenized, join_pieces

SPECIALS = ("<pad>", "<unk>", "<sos>", "<eos>")
UNKNOWN, START, END = 1, 2, 3
KOREAN_ALPHABET = "가-힣0-9 .,!?'\""
NOT_KOREAN = re.compile(f"[^{KOREAN_ALPHABET}]")
Units = list[tuple[str, Span]]


class WordTokenizer:
    """Words are what stands between spaces."""

    kind = "words"
    start, end = START, END

    def __init__(self, files: Files) -> None:
        self.files = files
        source, self.words = json.loads(files["source.json"]), json.loads(files["target.json"])
        self.source_ids = {word: id_ for id_, word in enumerate(source)}
        self.target_ids = {word: id_ for id_, word in enumerate(self.words)}
        self.sizes = len(source), len(self.words)

    @staticmethod
    def split_source(text: str) -> Units:
        return _split(text)

    def encode_source(self, text: str) -> Tokenized:
        return _encode(text, self.split_source(text), self.source_ids)

    def encode_target(self, text: str) -> Tokenized:
        return _encode(text, _split(text), self.target_ids)

    def decode(self, ids: Sequence[int]) -> Tokenized:
        words = ["" if id_ < len(SPECIALS) else self.words[id_] for id_ in ids]
        text, spans = join_pieces(self.pieces(words))
        return Tokenized(text, list(ids), spans)

    def pieces(self, words: list[str]) -> list[str]:
        return [word and f"▁{word}" for word in words]


class MorphemeTokenizer(WordTokenizer):
    """Cleaned Korean as Kiwi's morphemes, to lower-case English words."""

    kind = "morphemes"

    @staticmethod
    def split_source(text: str) -> Units:
        spaced = re.sub(r"\s", " ", text)
        kept = [place for place, character in enumerate(spaced) if not NOT_KOREAN.match(character)]
        return [
            (token.form, (kept[token.start], kept[token.end - 1] + 1) if token.len else NOWHERE)
            for token in kiwi().tokenize(NOT_KOREAN.sub("", spaced))
        ]

    def pieces(self, words: list[str]) -> list[str]:
        """Tidied: `i don ' t .` reads "I don't."."""
        pieces = []
        for before, word in zip([".", *words], words, strict=False):
            shown = word.capitalize() if word == "i" or before in {".", "!", "?"} else word
            pieces.append(shown if word in ".,!?'" or before == "'" else f"▁{shown}")
        return pieces


def _split(text: str) -> Units:
    return [(match[0], match.span()) for match in re.finditer(r"\S+", text)]


def _encode(text: str, units: Units, ids: dict[str, int]) -> Tokenized:
    known = [ids.get(word, UNKNOWN) for word, _ in units]
    return Tokenized(text, [START, *known, END], [NOWHERE, *(span for _, span in units), NOWHERE])
