from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Ids = Sequence[int]
Matrix = NDArray[np.float32]  # (target, source)


@dataclass(frozen=True)
class Search:
    beam_size: int = 4  # 1 is greedy
    hypotheses: int = 1  # how many to return; at most `beam_size`
    attention: bool = False  # whether each comes with its matrix
    repetition_penalty: float = 1.0  # on the logits of tokens already written; 1 is none


@dataclass(frozen=True)
class Hypothesis:
    ids: list[int]  # without the start and end tokens
    score: float  # the mean log probability of its tokens, the end token included
    attention: Matrix | None = None  # head 0 of the last layer: the one trained on alignments


class Engine(Protocol):
    name: str
    device: str
    lanes: int  # how many batches it can run at once
    batch_tokens: int  # the most source tokens, times the beam size, worth giving one batch

    def translate(self, sources: Sequence[Ids], search: Search) -> list[list[Hypothesis]]:
        """Each source's hypotheses, best first. They do not depend on the rest of the batch."""


def length_limit(source: Ids, positions: int) -> int:
    """The most tokens that a translation may have, so that a loop cannot run far."""
    return min(2 * len(source) + 8, positions - 1)
