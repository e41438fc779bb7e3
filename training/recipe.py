"""Recipes: TOML files that say what to build and how to train it."""

import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from model_store.bundle import Config
from model_store.errors import OmgimError
from model_store.files.tables import read_text
from training.trainer import Schedule

BUILT_IN = Path(__file__).parent / "recipes"


class Data(BaseModel):
    """The `[data]` table of a recipe; docs/training.md explains each setting."""

    model_config = ConfigDict(extra="forbid")

    tokenizer: Literal["subwords", "morphemes", "words", "sums"]
    pairs: list[tuple[str, str]] = []
    sums: int = 0
    reverse: bool = False
    languages: tuple[str, str] = ("ko", "en")
    vocabulary: int = 14_000
    min_count: int = 1
    max_tokens: int = 128
    held_out: int = 500
    weights: dict[str, float] = {}
    variant_share: float = 0.0
    swap_share: float = 0.0


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    seed: int = 42
    pretrained: str | None = None
    int8: bool = True
    license: str | None = None
    validate_every: int = 500
    demonstration: str | None = None  # translated at the end, with its heatmap
    data: Data
    network: dict[str, Any]
    training: Schedule

    def config(self, sizes: tuple[int, int]) -> Config:
        fields = self.network | {"source_vocabulary": sizes[0], "target_vocabulary": sizes[1]}
        config: Config = TypeAdapter(Config).validate_python(fields)
        if unknown := fields.keys() - vars(config).keys():
            raise ValueError(f"unknown network settings: {', '.join(sorted(unknown))}")
        return config


def load_recipe(name: str) -> Recipe:
    try:
        recipe = Recipe.model_validate(_tables(name) | {"name": Path(name).stem})
        recipe.config((1, 1))
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise OmgimError(f"recipe {name}: {'; '.join(problems)}") from error
    except ValueError as error:
        raise OmgimError(f"recipe {name}: {error}") from error
    return recipe


def _tables(name: str) -> dict[str, Any]:
    """The recipe's tables, laid over those of the recipe that it `extends`."""
    built_in = {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}
    path = built_in.get(name, Path(name))
    if not path.is_file():
        raise OmgimError(f"'{name}' is neither a file nor a recipe: {', '.join(built_in)}")
    own = tomllib.loads(read_text(path))
    base = _tables(own.pop("extends")) if "extends" in own else {}
    return base | {
        key: base.get(key, {}) | value if isinstance(value, dict) else value
        for key, value in own.items()
    }
