"""Marian's tokens: SentencePiece cuts the text, and a separate table numbers the pieces."""

import json
import re
from collections.abc import Mapping, Sequence

from sentencepiece import SentencePieceProcessor

from model_store.placeholders import PLACEHOLDERS
from model_store.tokenizers.base import NOWHERE, Files, Tokenized, join_pieces

END, UNKNOWN, PAD = "</s>", "<unk>", "<pad>"
# These models never saw our placeholders, but they copy short codes. Text that reads like one is
# an identifier, which is itself protected, so the two cannot be confused.
STAND_INS = dict(zip(PLACEHOLDERS, (f"{x}{n}" for x in "XY" for n in range(1, 10)), strict=False))
PLACEHOLDER_OF = {stand_in: placeholder for placeholder, stand_in in STAND_INS.items()}
STAND_IN = re.compile(r"(?<![A-Za-z])(?:[XY] ?|[xy])\d{1,2}(?!\d)")


class MarianTokenizer:
    kind = "marian"

    def __init__(self, files: Files) -> None:
        self.files = files
        self.source = SentencePieceProcessor(model_proto=files["source.spm"])
        self.target = SentencePieceProcessor(model_proto=files["target.spm"])
        table = json.loads(files["ids.json"])
        self.source_ids, self.target_ids = table["source"], table["target"]
        self.pieces = {id_: p for p, id_ in self.target_ids.items() if p not in {END, UNKNOWN, PAD}}
        self.start, self.end = int(table["start"]), int(self.target_ids[END])
        self.sizes: tuple[int, int] = table["sizes"][0], table["sizes"][1]
        self.stand_ins = STAND_INS if table["stand_ins"] else {}

    def encode_source(self, text: str) -> Tokenized:
        return self._encode(text, self.source, self.source_ids)

    def encode_target(self, text: str) -> Tokenized:
        tokens = self._encode(text, self.target, self.target_ids)
        return Tokenized(text, [self.start, *tokens.ids], [NOWHERE, *tokens.spans])

    def decode(self, ids: Sequence[int]) -> Tokenized:
        text, spans = join_pieces(self.pieces.get(id_, "") for id_ in ids)
        for match in reversed(list(STAND_IN.finditer(text)) if self.stand_ins else []):
            start, end = match.span()
            # A miscopied code becomes the last placeholder, which is then removed as a stray.
            placeholder = PLACEHOLDER_OF.get(match[0].upper().replace(" ", ""), PLACEHOLDERS[-1])
            text, cut = text[:start] + placeholder + text[end:], end - start - 1
            spans = [
                (a - cut if a >= end else min(a, start), b - cut if b >= end else min(b, start + 1))
                for a, b in spans
            ]
        return Tokenized(text, list(ids), spans)

    def _encode(
        self, text: str, cutter: SentencePieceProcessor, ids: Mapping[str, int]
    ) -> Tokenized:
        written = [self.stand_ins.get(character, character) for character in text]
        places = [place for place, part in enumerate(written) for _ in part]
        cut = cutter.encode("".join(written), return_type="offset_mapping")
        spans = []
        for piece, (start, end) in zip(cut["pieces"], cut["offsets"], strict=True):
            first = start + (piece[0] == "▁" and start < end and text[places[start]].isspace())
            spans.append((places[first], places[end - 1] + 1) if first < end else NOWHERE)
        known = [ids.get(piece, ids[UNKNOWN]) for piece in cut["pieces"]]
        return Tokenized(text, [*known, ids[END]], [*spans, NOWHERE])
