import codecs
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

Span = tuple[int, int]
Files = Mapping[str, bytes]
NOWHERE: Span = (0, 0)  # the span of a token that stands for no text, such as `</s>`
BYTE_PIECE = re.compile(r"<0x([0-9A-F]{2})>")


@dataclass(frozen=True)
class Tokenized:
    text: str
    ids: list[int]
    spans: list[Span]  # of each id, in `text`


class Tokenizer(Protocol):
    """Both sides of one model. It is built from, and stored as, its `files`."""

    kind: str  # its name in a manifest
    files: Files
    start: int  # the decoder's first input
    end: int  # the decoder's last output
    sizes: tuple[int, int]  # of the source and the target vocabulary

    def encode_source(self, text: str) -> Tokenized:
        """All that the encoder reads, special tokens included."""

    def encode_target(self, text: str) -> Tokenized:
        """All that the decoder reads and writes, from `start` to `end`."""

    def decode(self, ids: Sequence[int]) -> Tokenized: ...


def join_pieces(pieces: Iterable[str]) -> tuple[str, list[Span]]:
    """Text from SentencePiece-style pieces, with the span of each, less its leading space."""
    utf8 = codecs.getincrementaldecoder("utf-8")("ignore")
    text, spans = "", []
    for piece in pieces:
        byte = BYTE_PIECE.fullmatch(piece)
        part = utf8.decode(bytes.fromhex(byte[1])) if byte else piece.replace("▁", " ")
        if not text or text.endswith(" "):
            part = part.lstrip(" ")
        text += part
        spans.append((len(text) - len(part.lstrip(" ")), len(text)))
    text = text.rstrip(" ")
    return text, [(min(start, len(text)), min(end, len(text))) for start, end in spans]
