"""LibreTranslate's API, so that its clients switch by changing a URL."""

import re
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import BaseModel, Field, StringConstraints

from app.http.errors import LIBRETRANSLATE
from app.http.fields import read_fields
from app.http.service import CurrentService, accepts_key, refuse_over
from app.schemas import Options, Text, Translation
from model_store.korean import HANGUL

router = APIRouter(prefix=LIBRETRANSLATE, include_in_schema=False)
Code = Annotated[Text, StringConstraints(to_lower=True, max_length=20)]
KO, EN = {"code": "ko", "name": "Korean"}, {"code": "en", "name": "English"}


class DetectRequest(BaseModel):
    q: Text | list[Text]

    def texts(self) -> list[str]:
        if not self.q:
            raise HTTPException(400, "q is empty")
        return [self.q] if isinstance(self.q, str) else self.q


class TranslateRequest(DetectRequest):
    source: Code
    target: Code
    format: Literal["text", "html", "", None] = "text"
    alternatives: int = Field(0, le=5)


async def _authorized_fields(request: Request, service: CurrentService) -> dict[str, Any]:
    fields = await read_fields(request)
    if service.settings.api_keys and not fields.get("api_key"):
        raise HTTPException(400, "this server needs an api_key")
    if not accepts_key(service.settings, str(fields.get("api_key"))):
        raise HTTPException(403, "the API key is wrong")
    return fields


Fields = Annotated[dict[str, Any], Depends(_authorized_fields)]


@router.post("/translate", response_model=None)
async def translate(fields: Fields, service: CurrentService) -> dict[str, Any]:
    request = TranslateRequest.model_validate(fields)
    if request.source not in {"ko", "auto"} or request.target != "en":
        raise HTTPException(
            400, f"{request.source} to {request.target} is not supported; ko to en is"
        )
    texts, html = request.texts(), request.format == "html"
    wanted = 0 if html else max(request.alternatives, 0)
    options = Options(format="html" if html else "text", alternatives=wanted)
    results = await service.translate(texts, options)

    reply: dict[str, list[Any]] = {"translatedText": [result.translation for result in results]}
    if request.source == "auto":
        reply["detectedLanguage"] = [_detected(texts)] * len(texts)
    if request.alternatives > 0:
        reply["alternatives"] = list(map(_alternatives, texts, results))
    return {
        key: values[0] if isinstance(request.q, str) else values for key, values in reply.items()
    }


@router.post("/detect", response_model=None)
async def detect(fields: Fields, service: CurrentService) -> list[dict[str, Any]]:
    texts = DetectRequest.model_validate(fields).texts()
    refuse_over(sum(map(len, texts)), service.settings.max_characters, "characters")
    return [_detected(texts)]


@router.api_route("/languages", methods=["GET", "POST"], response_model=None)
async def languages() -> list[dict[str, Any]]:
    return [KO | {"targets": ["en"]}, EN | {"targets": []}]


@router.get("/frontend/settings", response_model=None)
async def frontend_settings(service: CurrentService) -> dict[str, Any]:
    return {
        "charLimit": service.settings.max_characters,
        "frontendTimeout": 500,
        "apiKeys": bool(service.settings.api_keys),
        "keyRequired": bool(service.settings.api_keys),
        "suggestions": False,
        "filesTranslation": False,
        "supportedFilesFormat": [],
        "language": {"source": KO, "target": EN},
    }


@router.get("/health")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.post("/translate_file")
@router.get("/download_file/{name}")
@router.post("/suggest")
async def stateful() -> None:
    raise HTTPException(403, "omgim stores nothing; for files, use POST /translate/file")


def _detected(texts: list[str]) -> dict[str, Any]:
    """Korean by its share of the letters. Nothing else can be told, which reads as `en` at 0."""
    text = " ".join(texts)
    korean, letters = len(HANGUL.findall(text)), len(re.findall(r"[^\W\d_]", text))
    return {
        "confidence": round(100 * korean / max(letters, 1), 1),
        "language": "ko" if korean else "en",
    }


def _alternatives(text: str, result: Translation) -> list[str]:
    """The whole text again for each rank; a sentence with too few keeps its translation."""
    found = []
    for rank in range(
        max((len(sentence.alternatives) for sentence in result.sentences), default=0)
    ):
        parts, done = [], 0
        for sentence in result.sentences:
            english = [*sentence.alternatives[rank:], sentence.translation][0]
            parts += [text[done : sentence.start] or " " * bool(done), english]
            done = sentence.end
        found.append("".join([*parts, text[done:]]))
    return found
