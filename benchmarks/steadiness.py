"""Short requests beside a long document, and memory over many requests."""

import asyncio
from itertools import cycle, islice, takewhile
from pathlib import Path
from statistics import quantiles

import typer
import uvloop

from benchmarks.harness import SAMPLE, drive, print_table, sentences_in, serving

DOCUMENT_LENGTH = 100_000


def main(sentences: Path = SAMPLE, requests: int = 50_000) -> None:
    texts = sentences_in(sentences, 6000)
    short = [{"text": text} for text in texts[:300]]
    document = " ".join(islice(cycle(texts), 20_000))[:DOCUMENT_LENGTH]

    async def beside_a_document(port: int) -> tuple[list[float], float]:
        long = asyncio.ensure_future(drive(port, [{"text": document}], 1))
        latencies = await drive(port, takewhile(lambda _: not long.done(), cycle(short)), 1)
        return latencies, (await long)[0]

    with serving() as server:

        def load(numbers: range) -> float:
            uvloop.run(drive(server.port, ({"text": f"{n}번째 문장입니다."} for n in numbers), 32))
            return server.resident_mb

        warm, after = load(range(requests // 10)), load(range(requests, 2 * requests))
        idle = _p99(uvloop.run(drive(server.port, short, 1)))
        latencies, seconds = uvloop.run(beside_a_document(server.port))
        busy = _p99(latencies)
    print_table(
        ["", "before", "after", "ratio"],
        [
            (
                f"MB resident, over {requests:,} distinct requests",
                f"{warm:.0f}",
                f"{after:.0f}",
                f"{after / warm:.3f}x",
            ),
            (
                f"p99 ms of short requests, beside {len(document):,} characters",
                f"{idle:.0f}",
                f"{busy:.0f}",
                f"{busy / idle:.1f}x",
            ),
        ],
    )
    print(f"The document took {seconds:.0f} s, beside {len(latencies):,} short requests.")


def _p99(seconds: list[float]) -> float:
    return 1000 * quantiles(seconds, n=100)[-1]


if __name__ == "__main__":
    typer.run(main)
