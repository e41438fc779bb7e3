"""A run's starting point: everything that is worked out once and kept in its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn

from model_store.bundle import Bundle, Manifest
from model_store.errors import OmgimError
from model_store.files.pairs import Pair
from model_store.network import AnyNetwork
from model_store.tokenizers.base import Tokenizer
from model_store.tokenizers.kinds import TOKENIZERS
from model_store.tokenizers.subword import SubwordTokenizer
from model_store.transformer import Transformer
from training.corpus import Say, load_corpus
from training.examples import Examples
from training.prepare import held_out_examples, training_examples
from training.pretrained import start_from
from training.recipe import Recipe
from training.trainer import CHECKPOINT_FORMAT, save_atomically
from training.vocabulary import build_tokenizer


@dataclass(frozen=True)
class Setup:
    manifest: Manifest
    tokenizer: Tokenizer
    weights: dict[str, Tensor]  # before the first step
    examples: Examples
    held_out: Examples
    held_out_pairs: list[Pair]

    def save(self, path: Path) -> None:
        fields = {
            "format": CHECKPOINT_FORMAT,
            "manifest": self.manifest.model_dump_json(),
            "tokenizer": dict(self.tokenizer.files),
            "weights": self.weights,
            "examples": vars(self.examples),
            "held_out": vars(self.held_out),
            "held_out_pairs": [tuple(pair) for pair in self.held_out_pairs],
        }
        save_atomically(fields, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        fields = torch.load(path, weights_only=True)
        if fields["format"] > CHECKPOINT_FORMAT:
            raise OmgimError(f"{path} was written by a newer omgim; upgrade to resume it")
        manifest = Manifest.model_validate_json(fields["manifest"])
        return cls(
            manifest,
            TOKENIZERS[manifest.tokenizer](fields["tokenizer"]),
            fields["weights"],
            Examples(**fields["examples"]),
            Examples(**fields["held_out"]),
            [Pair(*pair) for pair in fields["held_out_pairs"]],
        )


def set_up(recipe: Recipe, data: Sequence[Path], parent: Bundle | None, say: Say) -> Setup:
    """Read and encode the corpus, and make the network that training starts from."""
    if parent and (kind := parent.manifest.network.architecture) != recipe.network["architecture"]:
        raise OmgimError(f"the recipe '{recipe.name}' cannot fine-tune a {kind} model")
    corpus = load_corpus(data, recipe.data, recipe.seed, say)
    say(f"{len(corpus.pairs):,} pairs to train on, {len(corpus.held_out):,} held out")
    tokenizer = parent.tokenizer() if parent else build_tokenizer(recipe, corpus.pairs)
    examples = training_examples(corpus, tokenizer, recipe, say)
    if not len(examples):
        raise OmgimError("no pair is short enough to train on")

    manifest = Manifest(
        network=parent.manifest.network if parent else recipe.config(tokenizer.sizes),
        tokenizer=tokenizer.kind,
        source_language=recipe.data.languages[0],
        target_language=recipe.data.languages[1],
        license=parent.manifest.license if parent else None,
        origin={"parent": parent.name if parent else None, "pairs": len(corpus.pairs)},
    )
    held_out = held_out_examples(corpus.held_out, tokenizer, recipe, say)
    network = parent.network() if parent else _fresh(recipe, tokenizer, examples)
    return Setup(manifest, tokenizer, network.state_dict(), examples, held_out, corpus.held_out)


@torch.no_grad()
def _fresh(recipe: Recipe, tokenizer: Tokenizer, examples: Examples) -> AnyNetwork:
    torch.manual_seed(recipe.seed)
    network = recipe.config(tokenizer.sizes).build()
    if isinstance(network, Transformer):
        for embeddings in (network.source_embeddings, network.target_embeddings):
            width = embeddings.positions.shape[1]
            nn.init.normal_(embeddings.tokens.weight, std=width**-0.5)
            nn.init.normal_(embeddings.positions, std=0.5 * width**-0.5)
        # Starting from each token's frequency saves learning it.
        counts = examples.target.bincount(minlength=len(network.output_bias)) + 0.5
        counts[tokenizer.start] = 0.5
        network.output_bias.copy_((counts / counts.sum()).log())
        if recipe.pretrained and isinstance(tokenizer, SubwordTokenizer):
            start_from(recipe.pretrained, network, tokenizer)
    return network
