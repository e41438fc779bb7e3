"""Starting a Transformer from a multilingual BERT-style encoder, such as MiniLM."""

import json
from collections.abc import Mapping
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

from model_store.tokenizers.subword import SubwordTokenizer
from model_store.transformer import Transformer

LAYER_NAMES = {
    "self_attention.query": "attention.self.query",
    "self_attention.key": "attention.self.key",
    "self_attention.value": "attention.self.value",
    "self_attention.output": "attention.output.dense",
    "self_attention.norm": "attention.output.LayerNorm",
    "feed_forward.up": "intermediate.dense",
    "feed_forward.down": "output.dense",
    "feed_forward.norm": "output.LayerNorm",
}


def pieces_of(model: str) -> dict[str, float]:
    """The model's Unigram pieces and their scores, in the order of their ids."""
    tokenizer = json.loads(_fetch(model, "tokenizer.json").read_bytes())
    return dict(tokenizer["model"]["vocab"])


@torch.no_grad()
def start_from(model: str, network: Transformer, tokenizer: SubwordTokenizer) -> None:
    """Copy the embeddings and first layers into the encoder, and the embeddings to the decoder."""
    weights = load_file(_fetch(model, "model.safetensors"))
    for name, parameter in network.encoder.named_parameters():
        depth, *part, kind = name.split(".")
        parameter.copy_(weights[f"encoder.layer.{depth}.{LAYER_NAMES['.'.join(part)]}.{kind}"])

    table, ids = weights["embeddings.word_embeddings.weight"], pieces_of(model)
    known = dict(zip(ids, table, strict=False))
    source = network.source_embeddings
    source.tokens.weight.copy_(_rows(tokenizer.source.get_vocab(), known))
    positions = weights["embeddings.position_embeddings.weight"][: len(source.positions)]
    source.positions.copy_(positions + weights["embeddings.token_type_embeddings.weight"][0])
    for kind, parameter in source.norm.named_parameters():
        parameter.copy_(weights[f"embeddings.LayerNorm.{kind}"])

    rows = _rows(tokenizer.target.get_vocab(), known)
    rows -= rows.mean(0)
    network.target_embeddings.tokens.weight.copy_(rows / rows.norm(dim=1).mean())


def _rows(vocabulary: Mapping[str, int], known: Mapping[str, Tensor]) -> Tensor:
    """(vocabulary, width). New pieces, placeholders among them, are drawn to look like the rest."""
    pieces = sorted(vocabulary, key=vocabulary.__getitem__)
    kept = torch.stack([known[piece] for piece in pieces if piece in known])
    mean, spread = kept.mean(0), kept.std(0)
    return torch.stack([known[p] if p in known else torch.normal(mean, spread) for p in pieces])


def _fetch(model: str, name: str) -> Path:
    return Path(model, name) if Path(model).is_dir() else Path(hf_hub_download(model, name))
