"""Metrics and the log. Neither ever holds a path, a query or an error's message as it came."""

import logging
import time
import traceback

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.http.errors import error_response

log = logging.getLogger("omgim")
CLIENT_LEFT = 499  # nginx's status for it
METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "omgim_requests", "Requests answered", ["route", "status"], registry=registry
        )
        self.latency = Histogram(
            "omgim_request_duration_seconds", "Time to answer", ["route"], registry=registry
        )
        self.queue_depth = Gauge(
            "omgim_queue_depth", "Sentences waiting for a batch", registry=registry
        )
        self.batch_size = Histogram(
            "omgim_batch_size",
            "Sentences in a batch",
            buckets=[2**power for power in range(9)],
            registry=registry,
        )


class Monitoring:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self.app, self.metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        began, status = time.perf_counter(), CLIENT_LEFT

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, noting_status)
        except Exception as error:
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error("%s\n%s", type(error).__name__, frames)
            if status != CLIENT_LEFT:  # part of a reply is out: only a broken connection can tell
                raise RuntimeError("the reply was cut short") from None
            failure = error_response(scope["path"], 500, "internal error; see the server's log")
            await failure(scope, receive, noting_status)
        finally:
            seconds, route = (
                time.perf_counter() - began,
                getattr(scope.get("route"), "path", "other"),
            )
            self.metrics.requests.labels(route, status).inc()
            self.metrics.latency.labels(route).observe(seconds)
            if route != "/health":
                method = scope["method"] if scope["method"] in METHODS else "OTHER"
                log.info("%s %s %d %.0f ms", method, route, status, 1000 * seconds)
        return None
