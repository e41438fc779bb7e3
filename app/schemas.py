"""What is asked of the translator and what it answers: the shapes of the native API."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from app.text.attention import Level
from model_store.tokenizers.base import Span


def _encodable(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise ValueError(f"character {error.start} is half of a surrogate pair") from None
    return text


Text = Annotated[str, AfterValidator(_encodable)]


class AttentionOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: Text | None = Field(None, description="A name from `GET /models`.")
    level: Level = Field("word", description="The units of the attention matrix.")
    layer: int | None = Field(None, ge=0, description="Decoder layer, from 0. Default: the last.")
    head: int | None = Field(None, ge=0, description="Attention head. Default: 0.")


class Options(AttentionOptions):
    decoding: Literal["greedy", "beam", "attention"] = Field(
        "beam", description="`attention` searches as `beam` does, and returns the matrices."
    )
    beam_size: int = Field(4, ge=1, le=8)
    alternatives: int = Field(0, ge=0, le=5, description="Other translations of each sentence.")
    format: Literal["text", "html"] = "text"
    glossary: dict[Text, Text] | None = Field(None, description="Korean term: English term.")

    @model_validator(mode="after")
    def _alternatives_need_a_beam(self) -> Self:
        if self.alternatives and self.decoding == "greedy":
            raise ValueError("greedy decoding finds no alternatives; use decoding=beam")
        return self


class Attention(BaseModel):
    source_tokens: list[str]
    target_tokens: list[str]
    source_spans: list[Span] = Field(description="Code points in the sentence's `source`.")
    target_spans: list[Span] = Field(description="Code points in the sentence's `translation`.")
    weights: list[list[float]] = Field(description="A row per target token; each sums to 1.")


class SentenceResult(BaseModel):
    source: str
    start: int = Field(description="Code points in the text as sent.")
    end: int
    translation: str
    confidence: float = Field(description="The geometric mean of its tokens' probabilities.")
    alternatives: list[str]
    attention: Attention | None


class Translation(BaseModel):
    translation: str
    model: str
    sentences: list[SentenceResult]
