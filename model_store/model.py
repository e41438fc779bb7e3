"""A bundle, loaded onto a device and ready to translate."""

from functools import cached_property
from typing import Literal

import joblib
import torch

from model_store.bundle import Bundle
from model_store.engines.base import Engine, Ids, Matrix
from model_store.engines.ct2_engine import CT2Engine
from model_store.engines.torch_engine import TorchEngine
from model_store.errors import OmgimError
from model_store.memory import release_freed_memory
from model_store.transformer import Transformer, TransformerConfig

Device = Literal["auto", "cpu", "cuda"]


class Model:
    def __init__(self, bundle: Bundle, device: Device = "auto", threads: int | None = None) -> None:
        self.bundle, self.name, self.manifest = bundle, bundle.name, bundle.manifest
        self.config, self.tokenizer = bundle.manifest.network, bundle.tokenizer()
        self.device = resolve_device(device)
        threads = threads or joblib.cpu_count()  # which knows a container's quota
        self.engine: Engine
        if self.device == "cpu" and isinstance(self.config, TransformerConfig):
            network = bundle.network()
            assert isinstance(network, Transformer)
            self.engine = CT2Engine(network, self.config, self.tokenizer, threads)
            del network
            release_freed_memory()
        else:
            self.engine = self.torch_engine

    @cached_property
    def torch_engine(self) -> TorchEngine:
        """Beside CTranslate2, loaded only when someone asks for another layer or head."""
        network = self.bundle.network()
        release_freed_memory()
        return TorchEngine(network, self.tokenizer, self.config.positions, self.device)

    @property
    def reads_korean(self) -> bool:
        return self.manifest.source_language == "ko"

    @property
    def takes_placeholders(self) -> bool:
        """Whether it can be given documents and glossaries; the teaching models cannot."""
        return self.reads_korean and self.tokenizer.kind in {"subwords", "marian"}

    def attend(self, source: Ids, target: Ids, layer: int, head: int) -> Matrix:
        return self.torch_engine.attend(source, target, layer, head)


def resolve_device(device: Device) -> str:
    if device == "cuda" and not torch.cuda.is_available():
        cause = "it sees no GPU" if torch.version.cuda else "it was built without CUDA"
        raise OmgimError(f"device cuda was asked for, but torch cannot use one: {cause}")
    return "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"
