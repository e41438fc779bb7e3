"""The translator behind the server's limits."""

import hashlib
import hmac
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from app.documents.formats import Format
from app.job import Job
from app.schemas import Options, Translation
from app.settings import Settings
from app.translator import SHORT, Translator


class Service:
    def __init__(self, translator: Translator, settings: Settings) -> None:
        self.translator, self.settings = translator, settings
        self.queued = {True: 0, False: 0}  # characters of short requests, and of longer ones

    async def translate(
        self, texts: Sequence[str], options: Options, format_: Format | None = None
    ) -> list[Translation]:
        with self.admitted(texts, options, format_) as job:
            return await job.run()

    @contextmanager
    def admitted(
        self, texts: Sequence[str], options: Options, format_: Format | None = None
    ) -> Iterator[Job]:
        """A place in the queue. A file, which has a `format_`, has no limit in characters."""
        settings, size = self.settings, sum(map(len, texts))
        refuse_over(len(texts), settings.max_texts, "texts")
        refuse_over(0 if format_ else size, settings.max_characters, "characters")
        refuse_over(len(options.glossary or {}), settings.max_glossary_entries, "glossary entries")
        job = self.translator.job(texts, options, format_)
        cost = min(max(size, SHORT), settings.max_characters)  # one file must not fill the queue
        if (
            self.queued[job.short]
            and self.queued[job.short] + cost > settings.max_queued_characters
        ):
            raise HTTPException(503, "the queue is full; try again shortly", {"Retry-After": "2"})
        self.queued[job.short] += cost
        try:
            yield job
        finally:
            self.queued[job.short] -= cost


def refuse_over(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise HTTPException(413, f"{count:,} {what} is over the limit of {limit:,} a request")


def accepts_key(settings: Settings, key: str) -> bool:
    """Digests are compared, so that the time taken tells nothing of a key, not even its length."""
    given, *known = (
        hashlib.sha256(text.encode(errors="replace")).digest() for text in (key, *settings.api_keys)
    )
    return not known or sum(hmac.compare_digest(given, digest) for digest in known) > 0


async def _service(request: Request) -> Service:
    service: Service = request.state.service
    return service


CurrentService = Annotated[Service, Depends(_service)]
