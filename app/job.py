"""One request on its way through a model."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from contextlib import aclosing
from functools import partial
from heapq import heappop, heappush
from itertools import islice

from app.assembly import Assembly
from app.batcher import Batcher
from app.documents.formats import READERS, Format
from app.schemas import Options, SentenceResult, Translation
from app.solving import Solved, solve
from app.text.glossary import Glossary
from app.text.sentences import Sentence, split, whole_line
from model_store.model import Model

CHUNK, AHEAD = 32, 192  # sentences that are prepared at a time, and that are in flight
MAX_TOKENS = 120  # of a sentence, which is about the longest that our models were trained on


class Job:
    def __init__(
        self,
        texts: Sequence[str],
        options: Options,
        format_: Format,
        model: Model,
        batcher: Batcher,
        short: bool,
    ) -> None:
        self.options, self.read = options, READERS[format_]
        self.model, self.batcher = model, batcher
        self.short = short  # so it is prepared on the event loop, which beats a trip to a thread
        self.glossary = Glossary(options.glossary or {}) if model.takes_placeholders else None
        self.assemblies = [Assembly(text) for text in texts]

    async def run(
        self, on_sentence: Callable[[SentenceResult], None] | None = None
    ) -> list[Translation]:
        found: list[list[SentenceResult]] = [[] for _ in self.assemblies]
        async with aclosing(self.stream()) as stream:
            async for index, sentence in stream:
                found[index].append(sentence)
                if on_sentence:
                    on_sentence(sentence)
        return [
            Translation(translation=assembly.text(), model=self.model.name, sentences=sentences)
            for assembly, sentences in zip(self.assemblies, found, strict=True)
        ]

    async def stream(self) -> AsyncGenerator[tuple[int, SentenceResult]]:
        """Each sentence with the index of its text, in order of their starts."""
        held: list[tuple[int, int, SentenceResult]] = []  # attributes, which come up early
        async with aclosing(self._solved()) as stream:
            async for index, solved in stream:
                result = self.assemblies[index].add(solved, self.options, self.model.reads_korean)
                heappush(held, (index, result.start, result))
                nested = solved.masked.sentence.passage.nested
                while not nested and held and held[0][:2] <= (index, result.start):
                    yield heappop(held)[::2]
        while held:
            yield heappop(held)[::2]

    async def _solved(self) -> AsyncGenerator[tuple[int, Solved]]:
        sentences = self._sentences()
        pending: deque[tuple[int, asyncio.Task[Solved]]] = deque()
        more = True
        try:
            while more or pending:
                if more and len(pending) < AHEAD and not (pending and pending[0][1].done()):
                    chunk = await self._prepare(sentences)
                    more = len(chunk) == CHUNK
                    for index, sentence in chunk:
                        work = solve(sentence, self.model, self.batcher, self.options)
                        pending.append((index, asyncio.create_task(work)))
                else:
                    index, task = pending.popleft()
                    if task.done():
                        await asyncio.sleep(0)  # a long run of results must not hold the loop
                    yield index, await task
        finally:
            for _, task in pending:
                if not task.cancel() and not task.cancelled():
                    task.exception()  # or asyncio would log it, and it may quote the text

    async def _prepare(
        self, sentences: Iterator[tuple[int, Sentence]]
    ) -> list[tuple[int, Sentence]]:
        chunk = islice(sentences, CHUNK)
        return list(chunk) if self.short else await asyncio.to_thread(list, chunk)

    def _sentences(self) -> Iterator[tuple[int, Sentence]]:
        korean = partial(split, glossary=self.glossary, fits=self._fits)
        cut = korean if self.model.reads_korean else whole_line
        for index, assembly in enumerate(self.assemblies):
            for passage in self.read(assembly.document):
                yield from ((index, sentence) for sentence in cut(passage))

    def _fits(self, text: str) -> bool:
        limit = min(MAX_TOKENS, self.model.config.positions // 2)
        return len(self.model.tokenizer.encode_source(text).ids) <= limit
