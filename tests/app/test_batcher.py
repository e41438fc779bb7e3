import asyncio

import pytest

from app.batcher import Batcher
from model_store.engines.base import Search

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def sizes():
    return []


@pytest.fixture
def batcher(model, sizes):
    return Batcher(model.engine, sizes.append)


def sources(model, count):
    return [model.tokenizer.encode_source(f"사과가 {n}개 있다.").ids for n in range(count)]


async def test_jobs_share_bounded_batches_and_get_their_own_results(model, batcher, sizes):
    jobs = sources(model, 300)
    results = await asyncio.gather(*(batcher.submit(source, Search()) for source in jobs))
    assert sum(sizes) == 300
    assert 10 < max(sizes) <= model.engine.batch_tokens / 4 / len(jobs[0])
    for index in (0, 150, 299):
        assert results[index][0].ids == model.engine.translate([jobs[index]], Search())[0][0].ids


async def test_a_failing_job_fails_no_other(model, batcher):
    too_long = [5] * (model.config.positions + 1)
    futures = [batcher.submit(source, Search(1)) for source in [too_long, *sources(model, 7)]]
    failure, *others = await asyncio.gather(*futures, return_exceptions=True)
    assert isinstance(failure, RuntimeError)
    assert all(hypotheses[0].ids for hypotheses in others)


async def test_cancelled_jobs_are_never_run(model, batcher, sizes):
    *abandoned, wanted = (batcher.submit(source, Search()) for source in sources(model, 50))
    for future in abandoned:
        future.cancel()
    assert await wanted
    assert sizes == [1]
