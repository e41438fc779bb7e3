"""What happens to a request before any route sees it."""

import asyncio

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.http.errors import DEEPL, LIBRETRANSLATE, error_response
from app.http.service import accepts_key
from app.settings import Settings

OPEN_PATHS = {"/", "/health", "/docs", "/openapi.json"}
# LibreTranslate's key is a field of the body, so its routes check it themselves.
OPEN_PREFIXES = ("/static/", "/docs/", f"{LIBRETRANSLATE}/")
# The most bytes that a character and a glossary entry take up, escaped for JSON or a form.
CHARACTER_BYTES, ENTRY_BYTES, OTHER_BYTES = 12, 700, 65_536


class Guards:
    """Checks the key and the size before the body is read, and drops work whose client left."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self.settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        path, headers = scope["path"], Headers(scope=scope)
        if not self._authorized(path, headers):
            challenge = {"WWW-Authenticate": "Bearer"}
            refusal = error_response(path, 401, "the API key is missing or wrong", challenge)
            return await refusal(scope, receive, send)

        limit, body, more = self._body_limit(path), bytearray(), True
        size = int(headers.get("content-length", 0))
        while more and max(size, len(body)) <= limit:
            message = await receive()
            if message["type"] == "http.disconnect":
                return None
            body += message.get("body", b"")
            more = message.get("more_body", False)
        if max(size, len(body)) > limit:
            message_ = f"the request body is over the limit of {limit:,} bytes{self._hint(path)}"
            return await error_response(path, 413, message_)(scope, receive, send)
        return await self._serve_while_connected(scope, bytes(body), receive, send)

    async def _serve_while_connected(
        self, scope: Scope, body: bytes, receive: Receive, send: Send
    ) -> None:
        messages: asyncio.Queue[Message] = asyncio.Queue()
        messages.put_nowait({"type": "http.request", "body": body})
        serving = asyncio.ensure_future(self.app(scope, messages.get, send))
        leaving = asyncio.ensure_future(receive())  # after the body, only a disconnect can come
        try:
            await asyncio.wait([serving, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            leaving.cancel()
            serving.cancel()
        if serving.done():
            serving.result()

    def _authorized(self, path: str, headers: Headers) -> bool:
        if not self.settings.api_keys or path in OPEN_PATHS or path.startswith(OPEN_PREFIXES):
            return True
        scheme, _, key = headers.get("authorization", "").partition(" ")
        expected = "deepl-auth-key" if path.startswith(DEEPL) else "bearer"
        return scheme.lower() == expected and accepts_key(self.settings, key.strip())

    def _body_limit(self, path: str) -> int:
        settings = self.settings
        text = CHARACTER_BYTES * settings.max_characters
        content = settings.max_file_bytes if path.endswith("file") else text
        return content + ENTRY_BYTES * settings.max_glossary_entries + OTHER_BYTES

    def _hint(self, path: str) -> str:
        if path.endswith("file"):
            return f"; a file may have {self.settings.max_file_bytes:,}"
        return f"; a request may have {self.settings.max_characters:,} characters"
