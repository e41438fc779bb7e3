"""The loose input of the two compatibility APIs: JSON, a form or the query string."""

from typing import Any

from fastapi import HTTPException, Request


async def read_fields(request: Request, repeated: str | None = None) -> dict[str, Any]:
    """A form field's first value counts, except for `repeated`, which is a list."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower().endswith("json"):
        try:
            body = await request.json() if await request.body() else {}
        except (ValueError, RecursionError):
            raise HTTPException(400, "the body is not valid JSON") from None
        if not isinstance(body, dict):
            raise HTTPException(400, "the body must be a JSON object")
        return {**request.query_params, **body}
    # The guards have bounded the body, and the service counts the texts.
    async with request.form(max_fields=100_000, max_part_size=2**31) as form:
        items = [*request.query_params.multi_items(), *form.multi_items()]
    fields: dict[str, Any] = dict(reversed(items))
    if repeated in fields:
        fields[repeated] = [value for key, value in items if key == repeated]
    return fields
