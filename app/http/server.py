"""The FastAPI app, and running it."""

import gc
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version

import torch
import uvicorn
from fastapi import FastAPI, Response
from fastapi.middleware.cors import CORSMiddleware
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from app.http import deepl, errors, libretranslate, native
from app.http.guards import Guards
from app.http.monitoring import Metrics, Monitoring, log
from app.http.pages import add_pages
from app.http.service import Service
from app.settings import Settings
from app.translator import Translator
from model_store.bundle import Bundle
from model_store.catalog import find_bundles, open_bundle
from model_store.memory import release_freed_memory, share_one_heap
from model_store.model import Model

KEEP_ALIVE_SECONDS = 75  # longer than a proxy's usual 60, so that the proxy is the one to close


def load_models(settings: Settings) -> list[Model]:
    """Every model that can be found, the default first."""
    default = open_bundle(settings.model, settings.models)
    others = [path for name, path in find_bundles(settings.models).items() if name != default.name]
    bundles = [default, *map(Bundle.open, others)]
    return [Model(bundle, settings.device, settings.threads) for bundle in bundles]


def create_app(settings: Settings, models: Sequence[Model]) -> FastAPI:
    """The first of `models` is the default."""
    metrics = Metrics()
    translator = Translator(models, models[0].name, metrics.batch_size.observe)
    metrics.queue_depth.set_function(
        lambda: sum(len(b.waiting) for b in translator.batchers.values())
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Service]]:
        await translator.warm_up()
        release_freed_memory()
        yield {"service": Service(translator, settings)}

    app = FastAPI(
        title="omgim",
        summary="Korean to English, with the attention behind it.",
        version=version("omgim"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
    )
    for router in (native.router, libretranslate.router, deepl.router):
        app.include_router(router)
    add_pages(app)
    for kind in errors.EXPECTED:
        app.add_exception_handler(kind, errors.handle)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """The port opens only once the models are loaded and warm."""
        return {"status": "ok"}

    @app.get("/metrics", include_in_schema=False)
    async def prometheus() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    app.add_middleware(Guards, settings=settings)
    app.add_middleware(Monitoring, metrics=metrics)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization"],
            expose_headers=["Content-Disposition", "Retry-After"],
        )
    return app


def serve(settings: Settings) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("python_multipart").disabled = True  # it quotes the bytes it cannot parse
    log.setLevel(logging.INFO)
    # The cores belong to the batches: torch's own threads would only compete with them.
    torch.set_num_threads(1)
    share_one_heap()
    models = load_models(settings)
    for model in models:
        log.info("loaded %s: %s on %s", model.name, model.engine.name, model.device)
    app = create_app(settings, models)
    gc.freeze()  # or each full collection would stall requests to walk the libraries' objects
    uvicorn.run(
        app,
        host=settings.host,
        port=settings.port,
        access_log=False,  # it would hold query strings
        ws="none",  # as would the log of a refused WebSocket
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
    )
