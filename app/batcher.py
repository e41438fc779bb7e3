"""A queue that gathers sentences from all requests into batches, off the event loop."""

import asyncio
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from model_store.engines.base import Engine, Hypothesis, Ids, Search

LOOK_AHEAD = 256  # jobs among which a batch is chosen

Outcome = list[Hypothesis] | Exception


@dataclass(eq=False)
class _Job:
    source: tuple[int, ...]
    search: Search
    future: asyncio.Future[list[Hypothesis]]


class Batcher:
    """Nothing waits for a batch to fill: a batch is whatever piled up while the lanes were busy."""

    def __init__(self, engine: Engine, on_batch: Callable[[int], None]) -> None:
        self.engine, self.on_batch = engine, on_batch
        self.waiting: list[_Job] = []
        self.free_lanes = engine.lanes
        self.threads = ThreadPoolExecutor(engine.lanes)

    def submit(self, source: Ids, search: Search) -> asyncio.Future[list[Hypothesis]]:
        """Cancel the future, and the job is dropped unless it has started."""
        loop = asyncio.get_running_loop()
        job = _Job(tuple(source), search, loop.create_future())
        self.waiting.append(job)
        if self.free_lanes and len(self.waiting) == 1:
            loop.call_soon(self._dispatch)  # after the rest of this request has been submitted
        return job.future

    def _dispatch(self) -> None:
        self.waiting = [job for job in self.waiting if not job.future.done()]
        while self.free_lanes and self.waiting:
            batch = self._take()
            self.free_lanes -= 1
            self.on_batch(len(batch))
            running = asyncio.get_running_loop().run_in_executor(self.threads, self._run, batch)
            running.add_done_callback(partial(self._finish, batch))

    def _take(self) -> list[_Job]:
        """The oldest job and those most like it in length, leaving a share for each free lane."""
        oldest = self.waiting[0]
        beam = oldest.search.beam_size
        alike = [job for job in self.waiting[:LOOK_AHEAD] if job.search == oldest.search]
        alike.sort(key=lambda job: abs(len(job.source) - len(oldest.source)))
        batch, longest = list[_Job](), 0
        for job in alike[: math.ceil(len(alike) / self.free_lanes)]:
            longest = max(longest, len(job.source))
            if batch and (len(batch) + 1) * longest * beam > self.engine.batch_tokens:
                break
            batch.append(job)
        taken = set(batch)
        self.waiting = [job for job in self.waiting if job not in taken]
        return batch

    def _run(self, batch: list[_Job]) -> list[Outcome]:
        """If the batch fails, for lack of memory say, its halves go again: one job fails alone."""
        search = batch[0].search
        sources = list(dict.fromkeys(job.source for job in batch))
        try:
            found = dict(zip(sources, self.engine.translate(sources, search), strict=True))
            return [found[job.source] for job in batch]
        except Exception as error:
            if len(batch) == 1:
                return [error]
        half = len(batch) // 2
        return self._run(batch[:half]) + self._run(batch[half:])

    def _finish(self, batch: list[_Job], running: asyncio.Future[list[Outcome]]) -> None:
        self.free_lanes += 1
        self._dispatch()
        for job, outcome in zip(batch, running.result(), strict=True):
            if job.future.done():
                continue
            if isinstance(outcome, Exception):
                job.future.set_exception(outcome)
            else:
                job.future.set_result(outcome)
