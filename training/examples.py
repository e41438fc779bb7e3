"""A corpus as token ids, and its length-bucketed batches. Needs torch alone."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

IGNORED = -100  # the label of padding, which cross-entropy skips
NO_LINK = (0, 0)


class Example(NamedTuple):
    source: Sequence[int]
    target: Sequence[int]  # from the start token to the end token
    links: Sequence[tuple[int, int]]  # per target token, the source tokens that it translates
    weight: float  # how many times a pass it is seen, on average


class Batch(NamedTuple):
    source: Tensor  # (batch, source)
    mask: Tensor  # (batch, source), false on padding
    inputs: Tensor  # (batch, target): what the decoder reads
    labels: Tensor  # (batch, target): what it should write, IGNORED on padding
    links: Tensor  # (batch, target, 2): for each label, a range of source tokens


@dataclass(frozen=True)
class Examples:
    """Flat tensors, which cost a few bytes a token where lists would cost dozens."""

    source: Tensor  # (all source tokens,)
    target: Tensor  # (all target tokens,)
    links: Tensor  # (all target tokens, 2)
    ends: Tensor  # (examples + 1, 2): where each example ends in `source` and `target`
    weights: Tensor  # (examples,)

    @classmethod
    def of(cls, examples: Iterable[Example]) -> Self:
        source, target, links = array("i"), array("i"), array("h")
        ends, weights = array("q", [0, 0]), array("f")
        for example in examples:
            source.extend(example.source)
            target.extend(example.target)
            links.extend(chain.from_iterable(example.links))
            ends.extend((len(source), len(target)))
            weights.append(example.weight)
        return cls(
            _tensor(source, torch.int32),
            _tensor(target, torch.int32),
            _tensor(links, torch.int16).view(-1, 2),
            _tensor(ends, torch.int64).view(-1, 2),
            _tensor(weights, torch.float32),
        )

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def lengths(self) -> Tensor:
        """(examples, 2): source and target tokens."""
        return self.ends.diff(dim=0)

    def plan(self, seed: int, max_pairs: int, max_tokens: int) -> list[Tensor]:
        """One pass: a sample by weight, cut into shuffled batches of similar lengths."""
        random = torch.Generator().manual_seed(seed)
        repeats = (self.weights + torch.rand(len(self), generator=random)).long()
        rows = torch.arange(len(self)).repeat_interleave(repeats)
        rows = rows[torch.randperm(len(rows), generator=random)]
        lengths = self.lengths[rows]
        order = (lengths[:, 0] // 2 * 10_000 + lengths[:, 1]).argsort(stable=True)
        batches = rows[order].split(_sizes(lengths[order].tolist(), max_pairs, max_tokens))
        return [batches[i] for i in torch.randperm(len(batches), generator=random).tolist()]

    def batch(self, rows: Tensor, device: torch.device) -> Batch:
        bounds = torch.stack([self.ends[rows], self.ends[rows + 1]], 2)  # (batch, side, 2)

        def padded(flat: Tensor, side: int, padding: int) -> Tensor:
            parts = [flat[start:end] for start, end in bounds[:, side].tolist()]
            return pad_sequence(parts, batch_first=True, padding_value=padding).long().to(device)

        source, target = padded(self.source, 0, IGNORED), padded(self.target, 1, IGNORED)
        return Batch(
            source=source.clamp(min=0),
            mask=source != IGNORED,
            inputs=target[:, :-1].clamp(min=0),
            labels=target[:, 1:],
            links=padded(self.links, 1, 0)[:, 1:],
        )


def _tensor(values: "array[int] | array[float]", dtype: torch.dtype) -> Tensor:
    return torch.frombuffer(values, dtype=dtype).clone() if values else torch.empty(0, dtype=dtype)


def _sizes(lengths: list[list[int]], max_pairs: int, max_tokens: int) -> list[int]:
    """How many examples each batch takes, counting its tokens with their padding."""
    sizes: list[int] = []
    size = widest_source = widest_target = 0
    for source, target in lengths:
        widest_source, widest_target = max(widest_source, source), max(widest_target, target)
        if size and (
            size == max_pairs or (size + 1) * (widest_source + widest_target) > max_tokens
        ):
            sizes.append(size)
            size, widest_source, widest_target = 0, source, target
        size += 1
    return [*sizes, size]
