"""A Marian checkpoint's config and weights, in our Transformer's terms."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from pydantic import TypeAdapter
from torch import Tensor

from model_store.errors import OmgimError
from model_store.transformer import TransformerConfig

WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
NAMES = {
    "self_attention.query": "self_attn.q_proj",
    "self_attention.key": "self_attn.k_proj",
    "self_attention.value": "self_attn.v_proj",
    "self_attention.output": "self_attn.out_proj",
    "self_attention.norm": "self_attn_layer_norm",
    "cross_attention.query": "encoder_attn.q_proj",
    "cross_attention.key": "encoder_attn.k_proj",
    "cross_attention.value": "encoder_attn.v_proj",
    "cross_attention.output": "encoder_attn.out_proj",
    "cross_attention.norm": "encoder_attn_layer_norm",
    "feed_forward.up": "fc1",
    "feed_forward.down": "fc2",
    "feed_forward.norm": "final_layer_norm",
}
BANNED = -1e4  # a logit that softmax turns to nothing, and that half precision can hold


def refuse_unless_marian(config: Mapping[str, Any]) -> None:
    if (kind := config.get("model_type")) != "marian":
        raise OmgimError(f"it is not a Marian model: its model_type is {kind!r}")


def convert_config(theirs: Mapping[str, Any]) -> TransformerConfig:
    refuse_unless_marian(theirs)
    for size in ("attention_heads", "ffn_dim"):
        if theirs[f"encoder_{size}"] != theirs[f"decoder_{size}"]:
            raise OmgimError(f"its encoder and decoder differ in {size}, which is not supported")
    shared = theirs.get("share_encoder_decoder_embeddings", True)
    fields = {
        "source_vocabulary": theirs["vocab_size"],
        "target_vocabulary": theirs["vocab_size" if shared else "decoder_vocab_size"],
        "width": theirs["d_model"],
        "heads": theirs["encoder_attention_heads"],
        "feed_forward": theirs["encoder_ffn_dim"],
        "encoder_layers": theirs["encoder_layers"],
        "decoder_layers": theirs["decoder_layers"],
        "positions": theirs["max_position_embeddings"],
        "activation": theirs["activation_function"].replace("silu", "swish"),
        "scale_embeddings": theirs.get("scale_embedding", False),
        "decoder_pre_norm": False,
        "embedding_norm": False,
    }
    return TypeAdapter(TransformerConfig).validate_python(fields)


def read_weights(folder: Path) -> dict[str, Tensor]:
    safe, pickled = (folder / name for name in WEIGHT_FILES)
    try:
        if safe.exists():
            return safetensors.torch.load_file(safe)
        # This reader rebuilds tensors and refuses all else: nothing in the file is executed.
        return dict(torch.load(pickled, map_location="cpu", weights_only=True))
    except FileNotFoundError:
        raise OmgimError(f"it has neither {' nor '.join(WEIGHT_FILES)}") from None
    except (pickle.UnpicklingError, safetensors.SafetensorError, RuntimeError, EOFError) as error:
        raise OmgimError("its weights are damaged, or hold more than tensors") from error


def convert_weights(
    theirs: Mapping[str, Tensor], config: TransformerConfig, pad: int
) -> dict[str, Tensor]:
    def table(*names: str) -> Tensor:
        """A file may keep a tied table under any of its names; a stray `lm_head` comes last."""
        candidates = (f"model.{name}.weight" for name in ("shared", *names))
        return theirs[next((name for name in candidates if name in theirs), "lm_head.weight")]

    bias = theirs["final_logits_bias"].flatten().float().clone()
    bias[pad] = BANNED  # Marian itself has no such token: it is only the decoder's first input
    ours = {
        "source_embeddings.tokens.weight": table("encoder.embed_tokens", "decoder.embed_tokens"),
        "target_embeddings.tokens.weight": table("decoder.embed_tokens", "encoder.embed_tokens"),
        "source_embeddings.positions": sinusoids(config.positions, config.width),
        "target_embeddings.positions": sinusoids(config.positions, config.width),
        "output_bias": bias,
    }
    with torch.device("meta"):
        expected = config.build().state_dict()
    for name, tensor in expected.items():
        if name not in ours:
            stack, depth, *part, kind = name.split(".")
            ours[name] = theirs[f"model.{stack}.layers.{depth}.{NAMES['.'.join(part)]}.{kind}"]
        if ours[name].shape != tensor.shape:
            raise OmgimError(f"its weights do not have the sizes in its config.json ({name})")
    return {name: tensor.to(torch.float32, copy=True) for name, tensor in ours.items()}


def sinusoids(positions: int, width: int) -> Tensor:
    """(positions, width): sines in the first half and cosines in the second, not interleaved."""
    rates = 10_000 ** (-torch.arange(0, width, 2, dtype=torch.float64) / width)
    angles = torch.arange(positions)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], 1)
