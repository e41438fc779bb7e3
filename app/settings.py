"""The server's settings. Each is also an `OMGIM_*` environment variable."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field, PositiveInt
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from model_store.catalog import DEFAULT_MODEL
from model_store.model import Device


def _split(value: str | list[str]) -> list[str]:
    return value.replace(",", " ").split() if isinstance(value, str) else value


CommaSeparated = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="OMGIM_", env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    models: Path | None = None
    model: str = DEFAULT_MODEL
    device: Device = "auto"
    threads: PositiveInt | None = None
    api_keys: CommaSeparated = Field([], repr=False)
    cors_origins: CommaSeparated = []
    max_characters: PositiveInt = 100_000
    max_texts: PositiveInt = 1000
    max_file_bytes: PositiveInt = 5 * 2**20
    max_glossary_entries: PositiveInt = 5000
    max_queued_characters: PositiveInt = 500_000
