"""Every failure as one sentence, in the error shape of the API that was called."""

from collections.abc import Iterable, Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse

from model_store.catalog import UnknownModelError
from model_store.errors import OmgimError

LIBRETRANSLATE, DEEPL = "/libretranslate", "/deepl"
# Each API's key for the message, and the statuses that it gives in place of ours.
SHAPES = {
    LIBRETRANSLATE: ("error", {401: 403, 413: 400, 422: 400, 503: 429}),
    DEEPL: ("message", {401: 403, 422: 400, 503: 429}),
}
EXPECTED = (OmgimError, HTTPException, RequestValidationError, ValidationError)


class Problem(BaseModel):
    detail: str


def error_response(
    path: str, status: int, message: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    key, statuses = next(
        (s for prefix, s in SHAPES.items() if path.startswith(prefix)), ("detail", {})
    )
    printable = message.encode(errors="replace").decode()
    return JSONResponse({key: printable}, statuses.get(status, status), headers)


async def handle(request: HTTPConnection, error: Exception) -> JSONResponse:
    path = request.scope["path"]
    if isinstance(error, HTTPException):
        return error_response(path, error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError | ValidationError):
        return error_response(path, 422, describe(error.errors()))
    return error_response(path, 404 if isinstance(error, UnknownModelError) else 422, str(error))


def describe(errors: Iterable[Mapping[str, Any]]) -> str:
    """The first few validation errors by field, without echoing the input."""
    lines = []
    for error in list(errors)[:5]:
        field = ".".join(str(part)[:50] for part in error["loc"] if part not in {"body", "query"})
        message = error["msg"].removeprefix("Value error, ")
        if error["type"] == "json_invalid":
            field, message = "", f"the body is not valid JSON: {error['ctx']['error']}"
        elif error["loc"] == ("body",) and error["type"] != "value_error":
            message = "the body must be a JSON object, sent as Content-Type: application/json"
        lines.append(f"{field}: {message}" if field else message)
    return "; ".join(lines)
