"""Batched beam search. A beam of one is greedy search."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from model_store.engines.base import Hypothesis, Search
from model_store.network import AnyNetwork


def beam_search(
    network: AnyNetwork, state: Any, start: Tensor, end: int, limits: Sequence[int], search: Search
) -> list[list[Hypothesis]]:
    """Each source's finished hypotheses, best first, by CTranslate2's rules.

    A hypothesis finishes when its end token is among the best `beam` continuations. A source
    leaves the batch when it has `beam` of them, or reaches its limit. start: (sources, 1).
    """
    finished: list[list[Hypothesis]] = [[] for _ in limits]
    active, beam = list(range(len(limits))), search.beam_size
    tokens = start  # (sources * width, steps); the width is 1 at first, then `beam`
    scores = torch.zeros(len(active), 1, device=start.device)  # (sources, width)
    for length in range(1, max(limits) + 1):
        decoded = network.decode(tokens[:, -1:], state)
        logits = network.logits(decoded.hidden[:, 0]).float()
        if length == 1:
            logits[:, end] = -torch.inf  # an empty translation is never the right one
        elif (penalty := search.repetition_penalty) != 1:
            written = logits.gather(1, tokens[:, 1:])
            logits.scatter_(1, tokens[:, 1:], torch.minimum(written * penalty, written / penalty))
        totals, parents, choices = _continuations(scores, logits.log_softmax(-1), 2 * beam)

        at_limit = start.new_tensor([limits[source] == length for source in active]).bool()
        ending = ((choices[:, :beam] == end) | at_limit[:, None]).nonzero(as_tuple=True)
        ended = torch.cat([tokens[parents[ending], 1:], choices[ending][:, None]], 1)
        for row, ids, total in zip(
            ending[0].tolist(), ended.tolist(), totals[ending].tolist(), strict=True
        ):
            finished[active[row]].append(
                Hypothesis(ids[:-1] if ids[-1] == end else ids, total / length)
            )

        rows = [row for row, source in enumerate(active) if len(finished[source]) < beam]
        if not (active := [active[row] for row in rows]):
            break
        scores, best = totals[rows].masked_fill(choices[rows] == end, -torch.inf).topk(beam)
        survivors = parents[rows].gather(1, best).flatten()
        tokens = torch.cat([tokens[survivors], choices[rows].gather(1, best).view(-1, 1)], 1)
        state = decoded.state.select(survivors)
    return [sorted(found, key=lambda hypothesis: -hypothesis.score) for found in finished]


def _continuations(scores: Tensor, log_probs: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """The best totals, the rows that they continue and their tokens, (sources, count) each.

    scores: (sources, width). log_probs: (sources * width, vocabulary).
    """
    (sources, width), vocabulary = scores.shape, log_probs.shape[1]
    candidates = (scores.view(-1, 1) + log_probs).view(sources, -1)
    if candidates.shape[1] < count:  # a toy's vocabulary can be smaller than the beam
        candidates = torch.nn.functional.pad(candidates, (0, count), value=-1e9)
    totals, places = candidates.topk(count)
    first_rows = torch.arange(sources, device=scores.device)[:, None] * width
    return totals, first_rows + places // vocabulary % width, places % vocabulary
