"""A folder in Hugging Face's Marian layout, as a bundle."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from huggingface_hub import metadata_load
from sentencepiece import SentencePieceProcessor

from model_store.bundle import Bundle, Manifest, write_bundle
from model_store.errors import OmgimError
from model_store.marian.weights import convert_config, convert_weights, read_weights
from model_store.tokenizers.marian import END, UNKNOWN, MarianTokenizer

SIDES = ("source", "target")
COVERED = 0.8  # of a side's pieces. A joint vocabulary has nearly all, a mismatched one few
LANGUAGES = {"kor": "ko", "kor_Hang": "ko", "eng": "en"}


def convert(folder: Path, destination: Path, origin: Mapping[str, Any]) -> Bundle:
    try:
        theirs = _json(folder / "config.json")
        config = convert_config(theirs)
        files = {f"{side}.spm": (folder / f"{side}.spm").read_bytes() for side in SIDES}
        pieces = [_pieces(name, content) for name, content in files.items()]
        sizes = config.source_vocabulary, config.target_vocabulary
        source_language, target_language = _languages(folder, pieces[0])
        table = dict(zip(SIDES, _vocabularies(folder, pieces, sizes), strict=True)) | {
            "start": theirs["decoder_start_token_id"],
            "sizes": sizes,
            "stand_ins": source_language == "ko",
        }
        weights = convert_weights(read_weights(folder), config, theirs["pad_token_id"])
    except FileNotFoundError as error:
        raise OmgimError(
            f"it is not a Marian model: it has no {Path(error.filename).name}"
        ) from None
    except KeyError as error:
        raise OmgimError(f"its config or weights lack {error}") from None
    except ValueError as error:
        raise OmgimError(f"its files cannot be read: {error}") from None
    card = metadata_load(folder / "README.md") if (folder / "README.md").exists() else None
    manifest = Manifest(
        network=config,
        tokenizer=MarianTokenizer.kind,
        source_language=source_language,
        target_language=target_language,
        license=str(card["license"]) if card and "license" in card else None,
        origin=dict(origin),
    )
    tokenizer = MarianTokenizer(files | {"ids.json": json.dumps(table).encode()})
    return write_bundle(destination, manifest, weights, tokenizer)


def _vocabularies(
    folder: Path, pieces: list[list[str]], sizes: tuple[int, int]
) -> list[dict[str, int]]:
    """Each side's ids, from `vocab.json` where that fits its SentencePiece model."""
    source = target = _json(folder / "vocab.json")
    if (folder / "target_vocab.json").exists():
        target = _json(folder / "target_vocab.json")
    for side, ids, own, size in zip(SIDES, (source, target), pieces, sizes, strict=True):
        share = sum(piece in ids for piece in own) / len(own)
        if share < COVERED and [len(p) + 1 for p in pieces] == list(sizes):
            # As in the tc-big uploads: two vocabularies in SentencePiece's order, and one listed.
            return [{piece: id_ for id_, piece in enumerate(p)} for p in pieces]
        if share < COVERED:
            raise OmgimError(f"its vocabulary is mismatched: it lists {share:.0%} of {side}.spm")
        if max(ids.values()) >= size or not {END, UNKNOWN} <= ids.keys():
            raise OmgimError(f"its vocabulary is mismatched: it does not fit the {size} embeddings")
    return [source, target]


def _languages(folder: Path, source_pieces: list[str]) -> tuple[str, str]:
    """A model that can read Hangul is given Korean, even if it also reads other languages."""
    path = folder / "tokenizer_config.json"
    declared = _json(path) if path.exists() else {}
    source, target = (declared.get(f"{side}_lang") for side in SIDES)
    if sum(bool(re.search("[가-힣]", piece)) for piece in source_pieces) > len(source_pieces) / 50:
        source = "ko"
    return LANGUAGES.get(source or "", source or "und"), LANGUAGES.get(target or "", target or "en")


def _pieces(name: str, content: bytes) -> list[str]:
    try:
        model = SentencePieceProcessor(model_proto=content)
        return [model.id_to_piece(id_) for id_ in range(model.get_piece_size())]
    except RuntimeError:
        raise OmgimError(f"its {name} is damaged") from None


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))
