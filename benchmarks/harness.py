"""A real server on loopback, and clients light enough to share its cores."""

import asyncio
import json
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import httpx
import psutil

from model_store.files.pairs import Pair, read_pairs

SAMPLE = Path(__file__).parents[1] / "training" / "sample" / "starter.tsv"


@dataclass(frozen=True)
class Server:
    port: int
    process: psutil.Process
    startup_seconds: float

    @property
    def resident_mb(self) -> float:
        return float(self.process.memory_info().rss) / 1e6

    def post(self, path: str, **body: Any) -> Any:
        url = f"http://127.0.0.1:{self.port}{path}"
        return httpx.post(url, json=body, timeout=None, trust_env=False).raise_for_status().json()


@contextmanager
def serving(*arguments: str) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [str(Path(sys.executable).with_name("omgim")), "serve", "--port", str(port)]
    began = time.perf_counter()
    with subprocess.Popen([*command, *arguments], stderr=subprocess.DEVNULL) as process:
        try:
            while not _listening(port):
                if process.poll() is not None:
                    sys.exit("the server did not start; run `omgim serve` to see why")
                time.sleep(0.05)
            yield Server(port, psutil.Process(process.pid), time.perf_counter() - began)
        finally:
            process.terminate()


def pairs_in(path: Path) -> list[Pair]:
    return [pair for file in read_pairs([path]) for pair in file.pairs]


def sentences_in(path: Path, count: int) -> list[str]:
    """Distinct ones, so that nothing is saved by repetition."""
    distinct = list(dict.fromkeys(pair.source for pair in pairs_in(path)))
    return Random(0).sample(distinct, min(count, len(distinct)))


async def drive(port: int, bodies: Iterable[dict[str, Any]], clients: int) -> list[float]:
    """POST each body to /translate, over `clients` kept connections. Each request's seconds."""
    queue, latencies = iter(bodies), []

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for body in queue:
            content = json.dumps(body).encode()
            head = "POST /translate HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n"
            began = time.perf_counter()
            writer.write(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
            reply = await reader.readuntil(b"\r\n\r\n")
            length = re.search(rb"(?i)content-length: (\d+)", reply)
            if not length or not reply.startswith(b"HTTP/1.1 200"):
                raise RuntimeError(reply.decode())
            await reader.readexactly(int(length[1]))
            latencies.append(time.perf_counter() - began)
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return latencies


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown."""
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()


def _listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
