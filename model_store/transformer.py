"""The Transformer. One config covers our own model and Marian's layout."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from model_store.network import Decoded, Network

ACTIVATIONS = {"gelu": nn.GELU, "relu": nn.ReLU, "swish": nn.SiLU}


@dataclass(frozen=True, kw_only=True)
class TransformerConfig:
    architecture: Literal["transformer"] = "transformer"
    source_vocabulary: int
    target_vocabulary: int
    width: int = 384
    heads: int = 12
    feed_forward: int = 1536
    encoder_layers: int = 6
    decoder_layers: int = 2
    positions: int = 256
    activation: Literal["gelu", "relu", "swish"] = "gelu"
    decoder_pre_norm: bool = True  # the encoder is always post-norm, as BERT's and Marian's are
    embedding_norm: bool = True
    scale_embeddings: bool = False  # by the square root of the width

    def __post_init__(self) -> None:
        if self.heads < 1 or self.width % self.heads:
            raise ValueError(f"{self.heads} heads cannot share a width of {self.width}")

    @property
    def attention_shape(self) -> tuple[int, int]:
        """The layers and heads of cross-attention."""
        return self.decoder_layers, self.heads

    def build(self) -> "Transformer":
        return Transformer(self)


class Memory(NamedTuple):
    keys: Tensor  # (batch, heads, length, head width)
    values: Tensor

    def select(self, rows: Tensor) -> "Memory":
        return Memory(self.keys[rows], self.values[rows])

    def extend(self, later: "Memory") -> "Memory":
        return Memory(*(torch.cat(both, dim=2) for both in zip(self, later, strict=True)))


@dataclass(frozen=True)
class TransformerState:
    hidden_source: Tensor  # (batch, 1, 1, source), true on padding
    source: list[Memory]  # per decoder layer
    past: list[Memory]  # per decoder layer, of the tokens read so far; empty at first

    def select(self, rows: Tensor) -> Self:
        return replace(
            self,
            hidden_source=self.hidden_source[rows],
            source=[memory.select(rows) for memory in self.source],
            past=[memory.select(rows) for memory in self.past],
        )


class Embeddings(nn.Module):
    def __init__(self, config: TransformerConfig, vocabulary: int) -> None:
        super().__init__()
        self.tokens = nn.Embedding(vocabulary, config.width)
        self.positions = nn.Parameter(torch.zeros(config.positions, config.width))
        self.scale = config.width**0.5 if config.scale_embeddings else 1.0
        self.norm = nn.LayerNorm(config.width) if config.embedding_norm else nn.Identity()
        self.dropout = nn.Dropout(0.0)

    def forward(self, ids: Tensor, start: int = 0) -> Tensor:
        """(batch, length) -> (batch, length, width)."""
        x = self.tokens(ids) * self.scale + self.positions[start : start + ids.shape[1]]
        embedded: Tensor = self.dropout(self.norm(x))
        return embedded


class Sublayer(nn.Module):
    """A residual branch, normalised on the way in (pre-norm) or on the way out (post-norm)."""

    def __init__(self, width: int, pre_norm: bool) -> None:
        super().__init__()
        self.pre_norm = pre_norm
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(0.0)

    def enter(self, x: Tensor) -> Tensor:
        return self.norm.forward(x) if self.pre_norm else x

    def leave(self, x: Tensor, branch: Tensor) -> Tensor:
        x = x + self.dropout(branch)
        return x if self.pre_norm else self.norm.forward(x)


class Attention(Sublayer):
    def __init__(self, config: TransformerConfig, pre_norm: bool) -> None:
        super().__init__(config.width, pre_norm)
        self.heads = config.heads
        self.query, self.key, self.value, self.output = (
            nn.Linear(config.width, config.width) for _ in range(4)
        )

    def remember(self, x: Tensor) -> Memory:
        return Memory(self._split(self.key(x)), self._split(self.value(x)))

    def attend(self, x: Tensor, memory: Memory, hidden: Tensor) -> tuple[Tensor, Tensor]:
        """The branch (batch, queries, width) and its weights (batch, heads, queries, keys).

        Plain products: the fused kernel keeps its weights to itself, and is slower on a CPU.
        """
        queries = self._split(self.query(x))
        scores = (queries * queries.shape[-1] ** -0.5) @ memory.keys.mT
        weights = scores.masked_fill(hidden, -torch.inf).softmax(-1)
        return self.output((weights @ memory.values).transpose(1, 2).flatten(2)), weights

    def _split(self, x: Tensor) -> Tensor:
        """(batch, length, width) -> (batch, heads, length, head width)."""
        return x.view(*x.shape[:2], self.heads, -1).transpose(1, 2)


class SelfAttention(Attention):
    def forward(
        self, x: Tensor, hidden: Tensor, past: Memory | None = None
    ) -> tuple[Tensor, Memory]:
        entered = self.enter(x)
        memory = past.extend(self.remember(entered)) if past else self.remember(entered)
        return self.leave(x, self.attend(entered, memory, hidden)[0]), memory


class CrossAttention(Attention):
    def forward(self, x: Tensor, source: Memory, hidden: Tensor) -> tuple[Tensor, Tensor]:
        branch, weights = self.attend(self.enter(x), source, hidden)
        return self.leave(x, branch), weights


class FeedForward(Sublayer):
    def __init__(self, config: TransformerConfig, pre_norm: bool) -> None:
        super().__init__(config.width, pre_norm)
        self.up = nn.Linear(config.width, config.feed_forward)
        self.down = nn.Linear(config.feed_forward, config.width)
        self.activation = ACTIVATIONS[config.activation]()

    def forward(self, x: Tensor) -> Tensor:
        return self.leave(x, self.down(self.activation(self.up(self.enter(x)))))


class EncoderLayer(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.self_attention = SelfAttention(config, pre_norm=False)
        self.feed_forward = FeedForward(config, pre_norm=False)

    def forward(self, x: Tensor, hidden: Tensor) -> Tensor:
        return self.feed_forward.forward(self.self_attention(x, hidden)[0])


class DecoderLayer(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.self_attention = SelfAttention(config, config.decoder_pre_norm)
        self.cross_attention = CrossAttention(config, config.decoder_pre_norm)
        self.feed_forward = FeedForward(config, config.decoder_pre_norm)


class Transformer(Network[TransformerState]):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.source_embeddings = Embeddings(config, config.source_vocabulary)
        self.encoder = nn.ModuleList(EncoderLayer(config) for _ in range(config.encoder_layers))
        self.target_embeddings = Embeddings(config, config.target_vocabulary)
        self.decoder = nn.ModuleList(DecoderLayer(config) for _ in range(config.decoder_layers))
        self.final_norm = nn.LayerNorm(config.width) if config.decoder_pre_norm else nn.Identity()
        self.output_bias = nn.Parameter(torch.zeros(config.target_vocabulary))

    def encode(self, source: Tensor, mask: Tensor) -> TransformerState:
        hidden = ~mask[:, None, None]
        x = self.source_embeddings(source)
        for layer in self.encoder:
            x = layer(x, hidden)
        memories = [layer.cross_attention.remember(x) for layer in self._decoder_layers()]
        return TransformerState(hidden, memories, past=[])

    def decode(self, tokens: Tensor, state: TransformerState) -> Decoded[TransformerState]:
        seen, length = state.past[0].keys.shape[2] if state.past else 0, tokens.shape[1]
        future = tokens.new_ones(length, seen + length, dtype=torch.bool).triu(seen + 1)
        x = self.target_embeddings(tokens, seen)
        past, attention = [], []
        for depth, layer in enumerate(self._decoder_layers()):
            x, memory = layer.self_attention(x, future, state.past[depth] if seen else None)
            x, weights = layer.cross_attention(x, state.source[depth], state.hidden_source)
            x = layer.feed_forward(x)
            past.append(memory)
            attention.append(weights)
        return Decoded(self.final_norm(x), attention, replace(state, past=past))

    def logits(self, hidden: Tensor) -> Tensor:
        return functional.linear(hidden, self.target_embeddings.tokens.weight, self.output_bias)

    def _decoder_layers(self) -> list[DecoderLayer]:
        return [layer for layer in self.decoder if isinstance(layer, DecoderLayer)]
