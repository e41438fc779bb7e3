"""omgim's own API."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, Query, Response, UploadFile
from fastapi.responses import StreamingResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field, Json
from starlette.types import Receive, Scope, Send

from app.documents.formats import open_file
from app.heatmap import to_svg
from app.http.errors import Problem
from app.http.service import CurrentService, refuse_over
from app.schemas import AttentionOptions, Options, Text, Translation
from model_store.errors import OmgimError
from model_store.model import Model
from model_store.tokenizers.words import KOREAN_ALPHABET

EXAMPLE = "오늘은 날씨가 좋아서 공원에 갔어요."
PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": description}
    for status, description in {
        400: "The body cannot be parsed",
        401: "The key is missing or wrong",
        404: "Unknown model",
        413: "Over a limit",
        422: "Invalid input",
        503: "The queue is full",
    }.items()
}
# The guards check the key; this only gives /docs its Authorize button.
router = APIRouter(responses=PROBLEMS, dependencies=[Depends(HTTPBearer(auto_error=False))])


class TranslateRequest(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": EXAMPLE}]})

    text: Text = Field(description="Korean: a word, a sentence or a whole document.")


class BatchRequest(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"texts": [EXAMPLE, "우산"]}]})

    texts: list[Text]


class BatchReply(BaseModel):
    results: list[Translation]


class AttentionQuery(AttentionOptions):
    text: Text = Field(examples=[EXAMPLE])
    format: Literal["json", "svg"] = "json"


class FileForm(BaseModel):
    model_config = ConfigDict(extra="forbid")

    file: UploadFile = Field(description="A .txt, .md, .html, .srt or .vtt file.")
    model: Text | None = Field(None, examples=["ko-en"])
    decoding: Literal["greedy", "beam"] = "beam"
    beam_size: int = Field(4, ge=1, le=8)
    glossary: Json[dict[Text, Text]] | None = Field(None, examples=["{}"], description="As JSON.")


class ModelInfo(BaseModel):
    name: str
    architecture: str
    device: str
    engine: str
    attention: bool
    layers: int = Field(description="Of attention. The default is head 0 of the last layer.")
    heads: int
    source_language: str
    target_language: str
    documents: bool = Field(description="Whether it takes HTML, files and glossaries.")
    note: str | None
    license: str | None


class ModelsReply(BaseModel):
    default: str
    models: list[ModelInfo]


class _ClosingStream(StreamingResponse):
    """Starlette leaves the generator of a client that has left to the garbage collector."""

    body_iterator: AsyncGenerator[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self.body_iterator):
            await super().__call__(scope, receive, send)


@router.post("/translate", response_model=Translation)
async def translate(request: TranslateRequest, service: CurrentService) -> Response:
    (result,) = await service.translate([request.text], request)
    return _json(result)


@router.post("/translate/batch", response_model=BatchReply)
async def translate_batch(request: BatchRequest, service: CurrentService) -> Response:
    return _json(BatchReply(results=await service.translate(request.texts, request)))


@router.post(
    "/translate/stream",
    response_class=StreamingResponse,
    responses={200: {"content": {"application/x-ndjson": {}}}},
)
async def translate_stream(request: TranslateRequest, service: CurrentService) -> Response:
    """A JSON line for each sentence, in order, as soon as it is ready."""

    async def lines() -> AsyncGenerator[str]:
        with service.admitted([request.text], request) as job:
            yield ""
            try:
                async with aclosing(job.stream()) as stream:
                    async for _, sentence in stream:
                        yield _one_line(sentence.model_dump_json())
            except OmgimError as error:
                yield _one_line(json.dumps({"detail": str(error)}))

    body = lines()
    await anext(body)  # so that a refusal still gets its status
    return _ClosingStream(body, media_type="application/x-ndjson")


@router.post(
    "/translate/file", response_class=Response, responses={200: {"content": {"text/*": {}}}}
)
async def translate_file(
    form: Annotated[FileForm, Form(media_type="multipart/form-data")], service: CurrentService
) -> Response:
    """The translated file, in UTF-8."""
    refuse_over(form.file.size or 0, service.settings.max_file_bytes, "bytes of file")
    name = PurePosixPath((form.file.filename or "").replace("\\", "/"))
    file = await asyncio.to_thread(open_file, name.name, await form.file.read())
    options = Options(**{field: value for field, value in form if field != "file"})
    (result,) = await service.translate([file.text], options, file.format)
    translated = quote(f"{name.stem}.en{name.suffix}", safe="", errors="replace")
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{translated}",
        "Content-Security-Policy": "sandbox",
    }
    return Response(
        result.translation, headers=headers, media_type=f"{file.media_type}; charset=utf-8"
    )


@router.get(
    "/attention", response_model=Translation, responses={200: {"content": {"image/svg+xml": {}}}}
)
async def attention(query: Annotated[AttentionQuery, Query()], service: CurrentService) -> Response:
    """The translation with each sentence's attention matrix, or those as an SVG heatmap."""
    options = Options(decoding="attention", **query.model_dump(exclude={"text", "format"}))
    (result,) = await service.translate([query.text], options)
    if query.format == "json":
        return _json(result)
    matrices = [sentence.attention for sentence in result.sentences if sentence.attention]
    return Response(await asyncio.to_thread(to_svg, matrices), media_type="image/svg+xml")


@router.get("/models")
async def models(service: CurrentService) -> ModelsReply:
    translator = service.translator
    return ModelsReply(
        default=translator.default, models=list(map(_info, translator.models.values()))
    )


def _info(model: Model) -> ModelInfo:
    layers, heads = model.config.attention_shape
    cleaning = f"A teaching model. Its cleaning drops every character outside {KOREAN_ALPHABET}"
    return ModelInfo(
        name=model.name,
        architecture=model.config.architecture,
        device=model.device,
        engine=model.engine.name,
        attention=bool(layers),
        layers=layers,
        heads=heads,
        source_language=model.manifest.source_language,
        target_language=model.manifest.target_language,
        documents=model.takes_placeholders,
        note=cleaning if model.tokenizer.kind == "morphemes" else None,
        license=model.manifest.license,
    )


def _json(reply: BaseModel) -> Response:
    """Returning the model itself would have FastAPI validate it a second time."""
    return Response(reply.model_dump_json(), media_type="application/json")


def _one_line(record: str) -> str:
    """Some clients also break lines at these, which JSON need not escape."""
    return record.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}) + "\n"
