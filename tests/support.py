"""Real parts that many tests share."""

import asyncio
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from app.schemas import Options
from app.translator import Translator

BIN = Path(sys.executable).parent
TINY_TRANSFORMER = """
seed = 1
[data]
tokenizer = "subwords"
vocabulary = 300
held_out = 10
[network]
architecture = "transformer"
width = 48
heads = 4
feed_forward = 96
encoder_layers = 1
decoder_layers = 2
[training]
epochs = 40
batch_pairs = 16
learning_rate = 4e-3
warmup_steps = 20
decay_share = 0.5
alignment_weight = 0.5
"""
WHO = {
    "학생이": "student",
    "의사가": "doctor",
    "아이가": "child",
    "농부가": "farmer",
    "가수가": "singer",
}
WHAT = {
    "사과를": "apples",
    "책을": "books",
    "우산을": "umbrellas",
    "빵을": "bread",
    "꽃을": "flowers",
}
DOES = {"산다": "buys", "판다": "sells", "찾는다": "seeks", "본다": "sees", "만든다": "makes"}
TINY_PAIRS = [
    (f"{who} {what} {does}.", f"The {WHO[who]} {DOES[does]} {WHAT[what]}.")
    for who in WHO
    for what in WHAT
    for does in DOES
]


def write_tsv(path, pairs):
    path.write_text("".join(f"{korean}\t{english}\n" for korean, english in pairs), "utf-8")
    return path


def translate(model, text, format_=None, **options):
    job = Translator([model], model.name).job([text], Options(**options), format_)
    return asyncio.run(job.run())[0]


def command(name, *arguments, **keywords):
    return subprocess.run([BIN / name, *map(str, arguments)], capture_output=True, **keywords)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server(httpx.Client):
    """`omgim serve` in a process of its own, and a client of it."""

    def __init__(self, log, *arguments, **variables):
        self.port, self.log = free_port(), log
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__(base_url=self.url, timeout=120, trust_env=False)
        environment = os.environ | {f"OMGIM_{k.upper()}": str(v) for k, v in variables.items()}
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [BIN / "omgim", "serve", "--port", str(self.port), *map(str, arguments)],
                env=environment,
                stdout=output,
                stderr=output,
            )

    def wait_until_healthy(self):
        while self.process.poll() is None:
            try:
                return self.get("/health").raise_for_status()
            except httpx.TransportError:
                time.sleep(0.1)
        raise AssertionError(self.log.read_text())

    def translate(self, text, **options):
        return self.post("/translate", json={"text": text, **options}).raise_for_status().json()


@contextmanager
def serving(folder, *arguments, **variables):
    server = Server(folder / "server.log", *arguments, **variables)
    try:
        server.wait_until_healthy()
        yield server
    finally:
        server.close()
        server.process.terminate()
        server.process.wait(60)
