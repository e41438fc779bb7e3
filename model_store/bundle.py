"""The one stored form of a model: a folder with a manifest, weights and vocabularies."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import safetensors.torch
import torch
from pydantic import BaseModel, Field, ValidationError
from torch import Tensor

from model_store.errors import OmgimError
from model_store.network import AnyNetwork
from model_store.recurrent import RecurrentConfig
from model_store.tokenizers.base import Tokenizer
from model_store.tokenizers.kinds import TOKENIZERS
from model_store.transformer import TransformerConfig

FORMAT_VERSION = 1
MANIFEST, WEIGHTS = "manifest.json", "weights.safetensors"
SCALE = ":scale"  # the suffix of an int8 matrix's row scales

Config = Annotated[TransformerConfig | RecurrentConfig, Field(discriminator="architecture")]


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    network: Config
    tokenizer: str
    source_language: str = "ko"
    target_language: str = "en"
    license: str | None = None
    origin: dict[str, Any] = {}  # how it was trained, or where it was imported from
    scores: dict[str, float] = {}
    checksums: dict[str, str] = {}  # SHA-256 of every other file


class BundleError(OmgimError):
    def __init__(self, folder: Path, problem: str) -> None:
        super().__init__(f"cannot load the model '{folder.name}' ({folder}): {problem}")


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> "Bundle":
        try:
            fields = json.loads((folder / MANIFEST).read_bytes())
            if (version := fields["format_version"]) > FORMAT_VERSION:
                newer = f"its format is {version} and this omgim reads up to {FORMAT_VERSION}"
                raise BundleError(folder, f"{newer}; upgrade omgim")
            manifest = Manifest.model_validate(fields)
        except (OSError, ValueError, KeyError, TypeError, ValidationError) as error:
            raise BundleError(folder, f"{MANIFEST} is damaged: {error}") from error
        if manifest.tokenizer not in TOKENIZERS:
            raise BundleError(folder, f"its tokenizer '{manifest.tokenizer}' is unknown")
        return cls(folder, manifest)

    @property
    def name(self) -> str:
        return self.folder.name

    def tokenizer(self) -> Tokenizer:
        files = {name: self._read(name) for name in self.manifest.checksums if name != WEIGHTS}
        try:
            return TOKENIZERS[self.manifest.tokenizer](files)
        except KeyError as error:
            raise BundleError(self.folder, f"{MANIFEST} does not list {error}") from error

    def network(self) -> AnyNetwork:
        network = self.manifest.network.build()
        weights = dequantized(safetensors.torch.load(self._read(WEIGHTS)))
        try:
            network.load_state_dict(weights)
        except RuntimeError as error:
            raise BundleError(self.folder, f"{WEIGHTS} does not fit {MANIFEST}") from error
        return network.eval()

    def _read(self, name: str) -> bytes:
        try:
            content = (self.folder / name).read_bytes()
        except OSError as error:
            raise BundleError(self.folder, f"{name}: {error.strerror}") from error
        if hashlib.sha256(content).hexdigest() != self.manifest.checksums.get(name):
            raise BundleError(self.folder, f"{name} is damaged: its checksum does not match")
        return content


def write_bundle(
    folder: Path, manifest: Manifest, weights: Mapping[str, Tensor], tokenizer: Tokenizer
) -> Bundle:
    """Write beside `folder`, then swap: a reader never meets half a bundle."""
    tensors = {name: tensor.cpu().contiguous() for name, tensor in weights.items()}
    files = {**tokenizer.files, WEIGHTS: safetensors.torch.save(tensors)}
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    manifest = manifest.model_copy(update={"checksums": checksums})
    files[MANIFEST] = manifest.model_dump_json(indent=2).encode() + b"\n"

    folder.parent.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=".", dir=folder.parent))
    try:
        (staging / "new").mkdir()
        for name, content in files.items():
            with (staging / "new" / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        if folder.exists():
            folder.rename(staging / "old")
        (staging / "new").rename(folder)
    finally:
        shutil.rmtree(staging)
    return Bundle(folder, manifest)


def quantized(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Weight matrices as int8 with a scale per row, which is how CTranslate2 will hold them."""
    stored = dict(weights)
    for name, tensor in weights.items():
        if tensor.dim() == 2 and "weight" in name:
            scale = tensor.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            stored[name], stored[name + SCALE] = (tensor / scale).round().to(torch.int8), scale
    return stored


def dequantized(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: tensor * stored[name + SCALE] if name + SCALE in stored else tensor.float()
        for name, tensor in stored.items()
        if not name.endswith(SCALE)
    }
