"""The translator that the command line and all three HTTP APIs call."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from contextlib import aclosing
from heapq import heappop, heappush
from itertools import islice

from app.assembly import Assembly
from app.batcher import Batcher
from app.documents.formats import READERS, Format
from app.schemas import Options, SentenceResult, Translation
from app.solving import Solved, solve
from app.text.glossary import Glossary
from app.text.sentences import Sentence, split, whole_line
from model_store.catalog import UnknownModelError
from model_store.errors import OmgimError
from model_store.model import Model

SHORT = 400  # characters: up to here, a request is prepared at once and skips documents' queue
CHUNK, AHEAD = 32, 192  # sentences of a longer one that are prepared at a time, and in flight
MAX_TOKENS = 120  # of a sentence, which is about the longest that our models were trained on


class Translator:
    def __init__(
        self,
        models: Sequence[Model],
        default: str,
        on_batch: Callable[[int], None] = lambda _: None,
    ) -> None:
        self.models, self.default = {model.name: model for model in models}, default
        self.batchers = {
            (model.name, short): Batcher(model.engine, on_batch)
            for model in models
            for short in (True, False)
        }

    def job(self, texts: Sequence[str], options: Options, format_: Format | None = None) -> "Job":
        """Check a request. `format_` is a file's, and takes the place of the option."""
        name = self.default if options.model is None else options.model
        if name not in self.models:
            raise UnknownModelError(list(self.models))
        _check(self.models[name], options, is_file=format_ is not None)
        short = sum(map(len, texts)) <= SHORT and len(texts) <= CHUNK
        return Job(
            texts,
            options,
            format_ or options.format,
            self.models[name],
            self.batchers[name, short],
            short,
        )

    async def warm_up(self) -> None:
        for name, model in self.models.items():
            text = "16+75" if model.tokenizer.kind == "sums" else "언어가 좋습니다."
            await self.job([text], Options(model=name)).run()


class Job:
    """One request's texts, on their way through a model."""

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
        self.model, self.batcher, self.short = model, batcher, short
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
                    chunk = (
                        list(sentences)
                        if self.short
                        else await asyncio.to_thread(list, islice(sentences, CHUNK))
                    )
                    more = len(chunk) == CHUNK and not self.short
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

    def _sentences(self) -> Iterator[tuple[int, Sentence]]:
        for index, assembly in enumerate(self.assemblies):
            for passage in self.read(assembly.document):
                korean = self.model.reads_korean
                for sentence in (
                    split(passage, self.glossary, self._fits) if korean else whole_line(passage)
                ):
                    yield index, sentence

    def _fits(self, text: str) -> bool:
        limit = min(MAX_TOKENS, self.model.config.positions // 2)
        return len(self.model.tokenizer.encode_source(text).ids) <= limit


def _check(model: Model, options: Options, is_file: bool) -> None:
    if not model.takes_placeholders and (is_file or options.format != "text" or options.glossary):
        raise OmgimError(f"{model.name} takes plain text only: no HTML, glossary or file")
    layers, heads = model.config.attention_shape
    if options.decoding == "attention" and not layers:
        raise OmgimError(f"{model.name} has no attention")
    for name, asked, count in (("layer", options.layer, layers), ("head", options.head, heads)):
        if asked is not None and asked >= count:
            known = f"{name}s 0 to {count - 1}" if count else "no attention"
            raise OmgimError(f"{model.name} has {known}, so no {name} {asked}")
