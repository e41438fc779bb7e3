"""DeepL's v2 API, so that its clients switch by changing a URL."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field, StringConstraints

from app.http.errors import DEEPL
from app.http.fields import read_fields
from app.http.service import CurrentService
from app.schemas import Options, Text
from model_store.korean import HANGUL

router = APIRouter(prefix=DEEPL, include_in_schema=False)
Code = Annotated[Text, StringConstraints(to_upper=True, max_length=20)]
TARGETS = {"EN-US": "English (American)", "EN-GB": "English (British)"}
NO_LIMIT = 10**15  # clients read a count at or over the limit as a spent quota
# Options whose promise we could not keep. Those that are only hints, like `context`, pass.
UNSUPPORTED = {
    "glossary_id": "stored glossaries; send a glossary with POST /translate",
    "glossary_ids": "stored glossaries; send a glossary with POST /translate",
    "ignore_tags": 'ignore_tags; mark the elements translate="no"',
    "splitting_tags": "splitting_tags",
    "non_splitting_tags": "non_splitting_tags",
    "style_id": "style rules",
    "custom_instructions": "custom instructions",
    "translation_memory_id": "translation memories",
}


class TranslateRequest(BaseModel):
    text: list[Text] = Field(min_length=1)
    target_lang: Code
    source_lang: Code | None = None
    tag_handling: Text | None = None
    formality: Text | None = None
    split_sentences: Text | int | None = None


@router.api_route("/v2/translate", methods=["GET", "POST"], response_model=None)
async def translate(http: Request, service: CurrentService) -> dict[str, Any]:
    fields = await read_fields(http, repeated="text")
    request = TranslateRequest.model_validate(fields)
    if problem := _unsupported(request, fields):
        raise HTTPException(400, f"omgim does not support {problem}")
    html = request.tag_handling == "html"
    texts = request.text
    if not html and str(request.split_sentences) in {"0", "nonewlines"}:
        texts = [" ".join(text.splitlines()) for text in texts]  # a sentence may run over lines
    results = await service.translate(texts, Options(format="html" if html else "text"))
    return {
        "translations": [
            {
                "text": result.translation,
                "detected_source_language": request.source_lang
                or ("KO" if HANGUL.search(text) else "EN"),
                "billed_characters": len(text),
            }
            for text, result in zip(request.text, results, strict=True)
        ]
    }


@router.api_route("/v2/languages", methods=["GET", "POST"], response_model=None)
async def languages(http: Request) -> list[dict[str, Any]]:
    kind = (await read_fields(http)).get("type", "source")
    if kind == "source":
        return [{"language": "KO", "name": "Korean"}]
    if kind != "target":
        raise HTTPException(400, "type must be source or target")
    return [
        {"language": c, "name": name, "supports_formality": False} for c, name in TARGETS.items()
    ]


@router.api_route("/v2/usage", methods=["GET", "POST"])
async def usage() -> dict[str, int]:
    return {"character_count": 0, "character_limit": NO_LIMIT}


@router.api_route(
    "/{version}/glossar{rest:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"]
)
async def glossaries() -> None:
    raise HTTPException(400, "omgim stores no glossaries; send one with POST /translate")


@router.api_route("/v2/document{rest:path}", methods=["GET", "POST"])
async def documents() -> None:
    raise HTTPException(400, "omgim stores no documents; use POST /translate/file")


def _unsupported(request: TranslateRequest, fields: dict[str, Any]) -> str | None:
    if request.target_lang not in {"EN", *TARGETS}:
        return f"target_lang {request.target_lang}; it translates KO to EN-US"
    if request.source_lang and request.source_lang != "KO":
        return f"source_lang {request.source_lang}; it translates KO to EN-US"
    if request.tag_handling and request.tag_handling != "html":
        return "any tag_handling but html"
    if request.formality not in {None, "default", "prefer_more", "prefer_less"}:
        return "formality for English"
    return next((problem for name, problem in UNSUPPORTED.items() if fields.get(name)), None)
