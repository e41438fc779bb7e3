"""What search, the torch engine and the trainer need of any encoder-decoder."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, Self, TypeVar

import torch
from torch import Tensor, nn


class State(Protocol):
    """All that a decoder remembers of the source and of the tokens it has read."""

    def select(self, rows: Tensor) -> Self:
        """The state of these rows of the batch, which may repeat."""


S = TypeVar("S", bound=State)


@dataclass(frozen=True)
class Decoded(Generic[S]):
    hidden: Tensor  # (batch, target, width), for `Network.logits`
    attention: list[Tensor]  # per layer, (batch, heads, target, source); empty without attention
    state: S


class Network(nn.Module, ABC, Generic[S]):
    """Attention and caches are passed as values, so concurrent callers share nothing."""

    @abstractmethod
    def encode(self, source: Tensor, mask: Tensor) -> S:
        """source: (batch, source) ids. mask: (batch, source), false on padding."""

    @abstractmethod
    def decode(self, tokens: Tensor, state: S) -> Decoded[S]:
        """Read tokens (batch, target) that follow those which `state` has seen."""

    @abstractmethod
    def logits(self, hidden: Tensor) -> Tensor:
        """(..., width) -> (..., target vocabulary)."""


AnyNetwork = Network[Any]


def pad(rows: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """Ids (batch, longest) and their mask. Only the mask marks padding: its id is arbitrary."""
    longest = max(map(len, rows))
    ids = torch.tensor([[*row, *[0] * (longest - len(row))] for row in rows], device=device)
    lengths = torch.tensor([len(row) for row in rows], device=device)
    return ids, torch.arange(longest, device=device) < lengths[:, None]
