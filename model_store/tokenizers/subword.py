"""Unigram subwords with byte fallback, so no text is ever unknown."""

from collections.abc import Mapping, Sequence

import tokenizers
from tokenizers import Regex, models, normalizers, pre_tokenizers

from model_store.placeholders import PLACEHOLDERS
from model_store.tokenizers.base import NOWHERE, Files, Tokenized, join_pieces

SPECIALS = ("<s>", "<pad>", "</s>", "<unk>")
START, END, UNKNOWN = 0, 2, 3
BYTES = tuple(f"<0x{byte:02X}>" for byte in range(256))
NEVER = -1000.0  # a score so low that text which spells "</s>" is cut into its letters instead


class SubwordTokenizer:
    kind = "subwords"
    start, end = START, END

    def __init__(self, files: Files) -> None:
        self.files = files
        self.source = tokenizers.Tokenizer.from_buffer(files["source.json"])
        self.target = tokenizers.Tokenizer.from_buffer(files["target.json"])
        self.sizes = self.source.get_vocab_size(), self.target.get_vocab_size()

    @classmethod
    def of(cls, source: Mapping[str, float], target: Mapping[str, float]) -> "SubwordTokenizer":
        """From each side's pieces and their log probabilities."""
        sides = {"source.json": source, "target.json": target}
        return cls({name: unigram(pieces).to_str().encode() for name, pieces in sides.items()})

    def encode_source(self, text: str) -> Tokenized:
        return _encode(self.source, text)

    def encode_target(self, text: str) -> Tokenized:
        return _encode(self.target, text)

    def decode(self, ids: Sequence[int]) -> Tokenized:
        pieces = (None if id_ < len(SPECIALS) else self.target.id_to_token(id_) for id_ in ids)
        text, spans = join_pieces(piece or "" for piece in pieces)
        return Tokenized(text, list(ids), spans)


def _encode(side: tokenizers.Tokenizer, text: str) -> Tokenized:
    encoding = side.encode(text)
    return Tokenized(text, [START, *encoding.ids, END], [NOWHERE, *encoding.offsets, NOWHERE])


def unigram(pieces: Mapping[str, float]) -> tokenizers.Tokenizer:
    """A tokenizer of these pieces, after the special tokens, the placeholders and the bytes."""
    reserved = dict.fromkeys([*SPECIALS, *PLACEHOLDERS, *BYTES], NEVER)
    vocabulary = [*reserved.items(), *(p for p in pieces.items() if p[0] not in reserved)]
    tokenizer = tokenizers.Tokenizer(models.Unigram(vocabulary, UNKNOWN, byte_fallback=True))
    tokenizer.normalizer = normalizers.Sequence(
        [
            normalizers.NFKC(),
            normalizers.Replace(Regex("[‘’]"), "'"),
            normalizers.Replace(Regex("[“”]"), '"'),
        ]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    return tokenizer
