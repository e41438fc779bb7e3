"""Transformers on the CPU, in CTranslate2."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from model_store.engines.base import Hypothesis, Ids, Search, length_limit
from model_store.engines.ct2_spec import load, to_spec
from model_store.tokenizers.base import Tokenizer
from model_store.transformer import Transformer, TransformerConfig


class CT2Engine:
    name = "ctranslate2"
    device = "cpu"
    batch_tokens = 2048

    def __init__(
        self,
        network: Transformer,
        config: TransformerConfig,
        tokenizer: Tokenizer,
        lanes: int,
        precision: str = "int8",
    ) -> None:
        """A batch per core beats splitting each batch's small products between cores.

        As many threads again stand by, so that a short request need not wait for a document's.
        """
        self.lanes, self.positions = lanes, config.positions
        spec = to_spec(network, config, tokenizer)
        self.translator = load(spec, precision, batches=2 * lanes, threads_each=1)

    def translate(self, sources: Sequence[Ids], search: Search) -> list[list[Hypothesis]]:
        limits = [length_limit(source, self.positions) for source in sources]
        found = self._search(sources, search, max(limits))
        if search.attention and search.beam_size > 1 and len(sources) > 1:
            self._mend_first_rows(sources, found)
        # There is one limit for a batch, so a sentence that overran its own goes again alone.
        return [
            self._search([source], search, limit)[0]
            if limit < max(limits) and any(len(h.ids) >= limit for h in hypotheses)
            else hypotheses
            for source, limit, hypotheses in zip(sources, limits, found, strict=True)
        ]

    def _mend_first_rows(self, sources: Sequence[Ids], found: list[list[Hypothesis]]) -> None:
        """CTranslate2's CPU beam search gives a batch's sentences each other's first rows.

        That row depends on the source alone, so one greedy step finds the true one.
        """
        steps = self._search(sources, Search(1, attention=True), limit=1)
        for (step,), hypotheses in zip(steps, found, strict=True):
            for hypothesis in hypotheses:
                assert hypothesis.attention is not None
                hypothesis.attention[:1] = step.attention

    def _search(self, sources: Sequence[Ids], search: Search, limit: int) -> list[list[Hypothesis]]:
        results = self.translator.translate_batch(
            [list(map(str, source)) for source in sources],
            beam_size=search.beam_size,
            num_hypotheses=search.hypotheses,
            repetition_penalty=search.repetition_penalty,
            max_input_length=0,
            max_decoding_length=limit,
            min_decoding_length=1,
            return_scores=True,
            return_attention=search.attention,
        )
        found = []
        for source, result in zip(sources, results, strict=True):
            ids = [list(map(int, tokens)) for tokens in result.hypotheses]
            matrices = [np.array(a, np.float32).reshape(-1, len(source)) for a in result.attention]
            found.append(
                [Hypothesis(*parts) for parts in zip_longest(ids, result.scores, matrices)]
            )
        return found
