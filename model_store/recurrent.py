"""The classic recurrent encoder-decoder, with or without Luong's attention."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from model_store.network import Decoded, Network


@dataclass(frozen=True, kw_only=True)
class RecurrentConfig:
    architecture: Literal["recurrent"] = "recurrent"
    source_vocabulary: int
    target_vocabulary: int
    cell: Literal["lstm", "rnn"] = "lstm"
    embedding: int = 64  # 0 reads one-hot vectors
    hidden: int = 128
    attention: bool = False
    peek: bool = False  # the decoder sees the encoder's last state at every step
    positions: int = 256  # the longest sequence served; the network itself has no limit

    @property
    def attention_shape(self) -> tuple[int, int]:
        """The layers and heads of attention."""
        return (1, 1) if self.attention else (0, 0)

    def build(self) -> "Seq2Seq":
        return Seq2Seq(self)


@dataclass(frozen=True)
class RecurrentState:
    outputs: Tensor  # (batch, source, hidden): the encoder's state after each token
    mask: Tensor  # (batch, source), false on padding
    summary: Tensor  # (batch, 1, hidden): the encoder's state after the last token
    carry: tuple[Tensor, ...]  # (1, batch, hidden) each: hidden and cell state, or hidden alone

    def select(self, rows: Tensor) -> Self:
        carry = tuple(part[:, rows] for part in self.carry)
        return type(self)(self.outputs[rows], self.mask[rows], self.summary[rows], carry)


class OneHot(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size

    def forward(self, ids: Tensor) -> Tensor:
        return functional.one_hot(ids, self.size).float()


class Reader(nn.Module):
    """An embedding and the recurrent layer that reads it, with `extra` more inputs a step."""

    def __init__(self, config: RecurrentConfig, vocabulary: int, extra: int = 0) -> None:
        super().__init__()
        width = config.embedding or vocabulary
        self.embedding = nn.Embedding(vocabulary, width) if config.embedding else OneHot(width)
        self.dropout = nn.Dropout(0.0)
        cell = nn.LSTM if config.cell == "lstm" else nn.RNN
        self.rnn = cell(width + extra, config.hidden, batch_first=True)


class Encoder(Reader):
    def forward(self, source: Tensor, mask: Tensor) -> RecurrentState:
        embedded = self.dropout(self.embedding(source))  # (batch, source, embedding)
        # Packing stops each row at its own last token: padding would wash the state out.
        lengths = mask.sum(1).cpu()
        packed = pack_padded_sequence(embedded, lengths, batch_first=True, enforce_sorted=False)
        packed, last = self.rnn(packed)
        outputs, _ = pad_packed_sequence(packed, batch_first=True, total_length=source.shape[1])
        carry = last if isinstance(last, tuple) else (last,)
        return RecurrentState(outputs, mask, carry[0].transpose(0, 1), carry)


class LuongAttention(nn.Module):
    """Luong's "general" attention: score, softmax, weighted sum, concatenate, project."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.score = nn.Linear(hidden, hidden, bias=False)
        self.project = nn.Linear(2 * hidden, hidden)

    def forward(self, states: Tensor, source: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """states: (batch, target, hidden). source: (batch, source, hidden)."""
        scores = self.score(states) @ source.mT  # (batch, target, source)
        weights = scores.masked_fill(~mask[:, None], -torch.inf).softmax(-1)
        context = weights @ source  # (batch, target, hidden)
        return self.project(torch.cat([context, states], -1)).tanh(), weights


class Seq2Seq(Network[RecurrentState]):
    """The encoder's last state is the decoder's first."""

    def __init__(self, config: RecurrentConfig) -> None:
        super().__init__()
        self.peek = config.peek
        extra = config.hidden if config.peek else 0
        self.encoder = Encoder(config, config.source_vocabulary)
        self.decoder = Reader(config, config.target_vocabulary, extra)
        self.attention = LuongAttention(config.hidden) if config.attention else None
        self.output = nn.Linear(config.hidden + extra, config.target_vocabulary)

    def encode(self, source: Tensor, mask: Tensor) -> RecurrentState:
        return self.encoder.forward(source, mask)

    def decode(self, tokens: Tensor, state: RecurrentState) -> Decoded[RecurrentState]:
        embedded = self.decoder.dropout(self.decoder.embedding(tokens))
        first = state.carry if len(state.carry) == 2 else state.carry[0]
        hidden, last = self.decoder.rnn(self._peek(embedded, state), first)
        attention = []
        if self.attention:
            hidden, weights = self.attention(hidden, state.outputs, state.mask)
            attention.append(weights[:, None])  # one layer with one head
        hidden = self._peek(self.decoder.dropout(hidden), state)  # (batch, target, hidden)
        carry = last if isinstance(last, tuple) else (last,)
        return Decoded(hidden, attention, replace(state, carry=carry))

    def logits(self, hidden: Tensor) -> Tensor:
        scores: Tensor = self.output(hidden)
        return scores

    def _peek(self, x: Tensor, state: RecurrentState) -> Tensor:
        return torch.cat([x, state.summary.expand(-1, x.shape[1], -1)], -1) if self.peek else x
