"""`make bench`: the server's speed beside its peers', all in one run."""

import platform
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean, median

import joblib
import torch
import typer
import uvloop

from benchmarks import peers
from benchmarks.harness import SAMPLE, drive, print_table, sentences_in, serving
from benchmarks.peers import BATCH, BEAM, Work
from model_store.catalog import DEFAULT_MODEL, open_bundle
from model_store.engines.base import Search
from model_store.engines.ct2_engine import CT2Engine
from model_store.model import Model

ROUNDS = 3


def main(sentences: Path = SAMPLE, count: int = 960, peer_count: int = 96) -> None:
    """Time `count` Korean sentences from a file of pairs, and the slow paths on `peer_count`."""
    cores, texts = joblib.cpu_count(), sentences_in(sentences, count)
    torch.set_num_threads(cores)
    model = Model(open_bundle(DEFAULT_MODEL), "cpu")
    assert isinstance(model.engine, CT2Engine)
    sources = [model.tokenizer.encode_source(text).ids for text in texts]
    bare, tokens = model.engine.translator, [list(map(str, source)) for source in sources]
    outputs = bare.translate_batch(tokens, beam_size=BEAM, max_batch_size=BATCH)
    work = [Work(s, len(out.hypotheses[0]) + 1) for s, out in zip(sources, outputs, strict=True)]
    few, few_texts = work[:peer_count], texts[:peer_count]
    print(
        f"{len(texts)} distinct sentences of {sentences.name}: "
        f"{fmean(map(len, sources)):.0f} tokens in and "
        f"{fmean(item.steps for item in work):.0f} out, on average. Beam {BEAM}, no cache. "
        f"{cores} cores ({platform.machine()}), shared with the clients. Our rates are medians of "
        f"{ROUNDS} rounds; the peers, the torch engine and lone requests get the first {len(few)}. "
        "The peers have OPUS-MT's shape (6+6 layers, 512 wide, 65,001 ids) and random weights, "
        "and are forced to our output lengths.\n"
    )

    with serving("--device", "cpu") as server:

        def post(these: Sequence[str], clients: int, decoding: str = "beam") -> list[float]:
            bodies = [{"text": text, "decoding": decoding} for text in these]
            return uvloop.run(drive(server.port, bodies, clients))

        post(texts, 32)
        rounds = [
            (
                _rate(
                    texts,
                    lambda: bare.translate_batch(tokens, beam_size=BEAM, max_batch_size=BATCH),
                ),
                _rate(texts, lambda: post(texts, 32)),
                _rate(texts, lambda: post(texts, 32, "attention")),
                _rate(few, lambda: post(few_texts, 1)),
            )
            for _ in range(ROUNDS)
        ]
        ct2, http, http_attention, one_client = map(median, zip(*rounds, strict=True))
        lone = [  # each sentence three ways in turn, so that drift falls on all alike
            (
                1 / _rate([item], lambda: model.engine.translate([item.source], Search(BEAM))),  # noqa: B023
                post([text], 1)[0],
                post([text], 1, "attention")[0],
            )
            for text, item in zip(few_texts * ROUNDS, few * ROUNDS, strict=True)
        ]
        own, plain, with_attention = (1000 * median(column) for column in zip(*lone, strict=True))
        footprint = (
            f"Healthy after {server.startup_seconds:.1f} s; {server.resident_mb:.0f} MB resident."
        )

    ordered = sorted((item.source for item in few), key=len)
    batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    engine, opus = model.torch_engine, peers.opus_shaped()
    torch_rate = _rate(few, lambda: [engine.translate(batch, Search(BEAM)) for batch in batches])
    peers.run_transformers(opus, few[:2])
    transformers = _rate(few, lambda: peers.run_transformers(opus, few))
    with peers.plain_server(
        opus, model.tokenizer, dict(zip(texts, work, strict=True)), cores
    ) as port:
        libre = _rate(few, lambda: uvloop.run(drive(port, [{"text": t} for t in few_texts], 1)))

    rates = {
        "omgim over HTTP, 32 clients": http,
        "the same, with attention": http_attention,
        "omgim over HTTP, one client": one_client,
        "our CTranslate2 int8 engine, bare, batches of 32": ct2,
        "our torch engine on the CPU, batches of 32": torch_rate,
        "peer in CTranslate2 int8, one HTTP request at a time": libre,
        "peer in transformers, batches of 32": transformers,
    }
    print_table(
        ["", "sentences a second", "against transformers", "32 clients against this"],
        [
            (name, f"{r:.1f}", f"{r / transformers:.1f}x", f"{http / r:.2f}x")
            for name, r in rates.items()
        ],
    )
    print_table(
        ["a lone sentence", "median ms", "more"],
        [
            ("in the engine", f"{own:.1f}", ""),
            ("over HTTP", f"{plain:.1f}", f"{plain - own:.1f} ms"),
            (
                "over HTTP, with attention",
                f"{with_attention:.1f}",
                f"{with_attention / plain - 1:.0%}",
            ),
        ],
    )
    print(footprint)


def _rate(items: Sequence[object], run: Callable[[], object]) -> float:
    began = time.perf_counter()
    run()
    return len(items) / (time.perf_counter() - began)


if __name__ == "__main__":
    typer.run(main)
