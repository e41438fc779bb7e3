"""A model in OPUS-MT's shape, with random weights, as others would run it.

Random weights never stop by themselves, so each translation is forced to the length of ours.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from statistics import fmean
from threading import Thread
from typing import Any, NamedTuple

import torch
import transformers

from model_store.engines.ct2_spec import load, to_spec
from model_store.marian.weights import convert_config, convert_weights
from model_store.network import pad
from model_store.tokenizers.base import Tokenizer

VOCABULARY, BEAM, BATCH = 65_001, 4, 32


class Work(NamedTuple):
    source: list[int]
    steps: int  # of our decoder, the end token included


def opus_shaped() -> Any:
    sizes = {"layers": 6, "attention_heads": 8, "ffn_dim": 2048}
    settings: dict[str, Any] = {
        f"{s}_{k}": v for s in ("encoder", "decoder") for k, v in sizes.items()
    }
    config = transformers.MarianConfig(
        vocab_size=VOCABULARY,
        d_model=512,
        activation_function="swish",
        scale_embedding=True,
        max_position_embeddings=512,
        pad_token_id=VOCABULARY - 1,
        decoder_start_token_id=VOCABULARY - 1,
        **settings,
    )
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    model: Any = transformers.MarianMTModel(config)
    return model.eval()


@torch.inference_mode()
def run_transformers(model: Any, work: Sequence[Work]) -> None:
    """In batches of like output length, which is the best case for it."""
    ordered = sorted(work, key=lambda item: item.steps)
    for start in range(0, len(ordered), BATCH):
        sources, steps = zip(*ordered[start : start + BATCH], strict=True)
        ids, mask = pad(sources, model.device)
        length = round(fmean(steps))
        model.generate(
            ids, attention_mask=mask, num_beams=BEAM, min_new_tokens=length, max_new_tokens=length
        )


@contextmanager
def plain_server(
    model: Any, tokenizer: Tokenizer, work: Mapping[str, Work], cores: int
) -> Iterator[int]:
    """CTranslate2 int8 on all cores, one request at a time, as LibreTranslate serves. Its port."""
    config = convert_config(model.config.to_dict())
    network = config.build()
    network.load_state_dict(convert_weights(model.state_dict(), config, VOCABULARY - 1))
    translator = load(to_spec(network, config, tokenizer), "int8", batches=1, threads_each=cores)

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            source, steps = work[request["text"]]
            (result,) = translator.translate_batch(
                [list(map(str, source))],
                beam_size=BEAM,
                min_decoding_length=steps,
                max_decoding_length=steps,
            )
            reply = json.dumps({"translation": " ".join(result.hypotheses[0])}).encode()
            self.send_response_only(200)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()
