"""Word alignment by agreement between two HMMs, one per direction.

Both directions share one table of counts, and a link counts only as much as both believe in it.
Nothing is sampled, so the same corpus always gives the same links.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Links = NDArray[np.int16]  # (target words,): the source word that each translates, or UNLINKED
UNLINKED = -1

LEXICAL_ROUNDS = 3  # word order is ignored until the table is good enough to guide the HMMs
HMM_ROUNDS = 2
NULL_SHARE = 0.2  # the prior chance that a word translates nothing
SURE = 0.3  # the product of both directions' posteriors that makes a link


@dataclass
class _Block:
    """Sentence pairs of equal lengths, which need no padding."""

    rows: list[int]
    source: Tensor  # (pairs, source words) word ids
    target: Tensor  # (pairs, target words)
    cells: Tensor  # (pairs, source words, target words) places in the table of counts


def align(sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]]) -> list[Links]:
    """The links of each pair of tokenised sentences. No sentence may be empty."""
    model = _Model(sources, targets)
    for round_ in range(LEXICAL_ROUNDS + HMM_ROUNDS):
        counts = torch.zeros_like(model.counts)
        for block, forward, backward in model.posteriors(ordered=round_ >= LEXICAL_ROUNDS):
            counts.index_add_(0, block.cells.flatten(), (forward * backward).flatten())
        model.counts = counts
    links: dict[int, Links] = {}
    for block, forward, backward in model.posteriors(ordered=True):
        links.update(zip(block.rows, _links(forward, backward), strict=True))
    return [links[row] for row in range(len(sources))]


class _Model:
    def __init__(self, sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]]) -> None:
        source_ids, self.source_shares = _number(sources)
        target_ids, self.target_shares = _number(targets)
        shapes: dict[tuple[int, int], list[int]] = defaultdict(list)
        for row, (source, target) in enumerate(zip(sources, targets, strict=True)):
            shapes[len(source), len(target)].append(row)

        width = len(self.target_shares)
        self.blocks, keys = [], []
        for rows in shapes.values():
            left = torch.tensor([[source_ids[word] for word in sources[row]] for row in rows])
            right = torch.tensor([[target_ids[word] for word in targets[row]] for row in rows])
            seen, cells = (left[:, :, None] * width + right[:, None]).unique(return_inverse=True)
            self.blocks.append(_Block(rows, left, right, cells.int()))
            keys.append(seen)
        table = torch.cat(keys).unique()  # every source and target word that ever meet
        for block, seen in zip(self.blocks, keys, strict=True):
            block.cells = torch.searchsorted(table, seen, out_int32=True)[block.cells]
        self.source_of, self.target_of = table // width, table % width
        self.counts = self.source_shares[self.source_of] * self.target_shares[self.target_of]

    def posteriors(self, ordered: bool) -> Iterator[tuple[_Block, Tensor, Tensor]]:
        """Each block with both directions' belief in its links, (pairs, source, target) each."""
        per_source = torch.bincount(self.source_of, self.counts) + 1e-9
        per_target = torch.bincount(self.target_of, self.counts) + 1e-9
        for block in self.blocks:
            counts = self.counts[block.cells]
            forward = counts / per_source[block.source][:, :, None]
            backward = counts.mT / per_target[block.target][:, :, None]
            yield (
                block,
                _posterior(forward, self.target_shares[block.target], ordered),
                _posterior(backward, self.source_shares[block.source], ordered).mT,
            )


def _number(sentences: Sequence[Sequence[str]]) -> tuple[dict[str, int], Tensor]:
    """An id for each word, and each id's share of the text."""
    counts: dict[str, int] = defaultdict(int)
    for sentence in sentences:
        for word in sentence:
            counts[word] += 1
    totals = torch.tensor(list(counts.values()), dtype=torch.float)
    return {word: index for index, word in enumerate(counts)}, totals / totals.sum()


def _posterior(translation: Tensor, unigram: Tensor, ordered: bool) -> Tensor:
    """The chance that each word came from each cause, (pairs, causes, words).

    translation: (pairs, causes, words), P(word | cause). unigram: (pairs, words), P(word).
    """
    linked = (1 - NULL_SHARE) * translation
    emission = linked + NULL_SHARE * unigram[:, None]
    visits = _forward_backward(emission) if ordered else emission
    return visits / visits.sum(1, keepdim=True) * linked / emission


def _forward_backward(emission: Tensor) -> Tensor:
    """Unnormalised state posteriors of an HMM that likes short jumps, (pairs, states, steps)."""
    places = torch.arange(emission.shape[1])
    # Symmetric, because Korean runs backwards against English as often as forwards.
    jump = 0.6 ** (places[:, None] - places).abs() + 0.3 / len(places)
    jump /= jump.sum(1, keepdim=True)
    steps = emission.permute(2, 0, 1).contiguous()  # (steps, pairs, states)
    before, after = torch.ones_like(steps), torch.ones_like(steps)
    for step in range(1, len(steps)):
        arriving = (before[step - 1] * steps[step - 1]) @ jump
        before[step] = arriving / arriving.sum(1, keepdim=True)
        leaving = (after[-step] * steps[-step]) @ jump.T
        after[-step - 1] = leaving / leaving.sum(1, keepdim=True)
    return (before * steps * after).permute(1, 2, 0)


def _links(forward: Tensor, backward: Tensor) -> Links:
    """Links that both directions agree on, grown to neighbours ("fire station" for one word)."""
    belief, source = forward.max(1)  # (pairs, target words)
    sure = belief * backward.gather(1, source[:, None])[:, 0] > SURE
    same = source[:, 1:] == source[:, :-1]
    grown = torch.zeros_like(sure)
    grown[:, 1:] |= sure[:, :-1] & same
    grown[:, :-1] |= sure[:, 1:] & same
    return source.where(sure | grown & (belief > 0.5), UNLINKED).short().numpy()
