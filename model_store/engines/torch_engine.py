"""Any network on any device, and the attention of any layer and head."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from model_store.engines.base import Hypothesis, Ids, Matrix, Search, length_limit
from model_store.engines.search import beam_search
from model_store.network import AnyNetwork, pad
from model_store.tokenizers.base import Tokenizer


class TorchEngine:
    name = "torch"
    lanes = 1

    def __init__(self, network: AnyNetwork, tokenizer: Tokenizer, positions: int, device: str):
        self.device = device
        self.network = network.to(device, torch.float16 if device == "cuda" else torch.float32)
        self.start, self.end, self.positions = tokenizer.start, tokenizer.end, positions
        self.batch_tokens = 32_768 if device == "cuda" else 4096

    @torch.inference_mode()
    def translate(self, sources: Sequence[Ids], search: Search) -> list[list[Hypothesis]]:
        state = self.network.encode(*self._pad(sources))
        start, _ = self._pad([[self.start]] * len(sources))
        limits = [length_limit(source, self.positions) for source in sources]
        found = beam_search(self.network, state, start, self.end, limits, search)
        found = [hypotheses[: search.hypotheses] for hypotheses in found]
        if not search.attention:
            return found
        rows = [row for row, hypotheses in enumerate(found) for _ in hypotheses]
        state = state.select(torch.tensor(rows, device=self.device))
        targets = [hypothesis.ids for hypotheses in found for hypothesis in hypotheses]
        matrices = iter(self._attention(state, [sources[row] for row in rows], targets, -1, 0))
        return [[replace(h, attention=next(matrices)) for h in hypotheses] for hypotheses in found]

    @torch.inference_mode()
    def attend(self, source: Ids, target: Ids, layer: int, head: int) -> Matrix:
        """One head's attention while writing `target`, whichever engine found it."""
        state = self.network.encode(*self._pad([source]))
        return self._attention(state, [source], [target], layer, head)[0]

    def _attention(
        self, state: Any, sources: Sequence[Ids], targets: Sequence[Ids], layer: int, head: int
    ) -> list[Matrix]:
        inputs, _ = self._pad([[self.start, *target] for target in targets])
        weights = self.network.decode(inputs, state).attention[layer][:, head].float().cpu()
        return [
            matrix[: len(target), : len(source)].numpy()
            for matrix, source, target in zip(weights, sources, targets, strict=True)
        ]

    def _pad(self, rows: Sequence[Ids]) -> tuple[Tensor, Tensor]:
        return pad(rows, torch.device(self.device))
