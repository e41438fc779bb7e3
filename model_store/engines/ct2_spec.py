"""Our Transformer as a CTranslate2 model. Its tokens are our ids, written out."""

import tempfile
from typing import Any

import torch
from ctranslate2 import Translator, specs
from torch import nn

from model_store.tokenizers.base import Tokenizer
from model_store.transformer import (
    Attention,
    DecoderLayer,
    Embeddings,
    Transformer,
    TransformerConfig,
)

Spec = Any  # CTranslate2 has no type information


@torch.no_grad()
def to_spec(network: Transformer, config: TransformerConfig, tokenizer: Tokenizer) -> Spec:
    shared = {
        "activation": specs.Activation[config.activation.upper()],
        "layernorm_embedding": config.embedding_norm,
    }
    encoder = specs.TransformerEncoderSpec(config.encoder_layers, config.heads, False, **shared)
    decoder = specs.TransformerDecoderSpec(
        config.decoder_layers, config.heads, config.decoder_pre_norm, **shared
    )
    _embeddings(encoder, encoder.embeddings[0], network.source_embeddings, config)
    _embeddings(decoder, decoder.embeddings, network.target_embeddings, config)
    layers = [*network.encoder, *network.decoder]
    for spec, layer in zip(encoder.layer + decoder.layer, layers, strict=True):
        _layer(spec, layer)
    if config.decoder_pre_norm:
        _norm(decoder.layer_norm, network.final_norm)
    decoder.projection.weight = decoder.embeddings.weight
    decoder.projection.bias = network.output_bias.numpy()

    model = specs.TransformerSpec(encoder, decoder)
    model.register_source_vocabulary([str(id_) for id_ in range(config.source_vocabulary)])
    model.register_target_vocabulary([str(id_) for id_ in range(config.target_vocabulary)])
    model.config.decoder_start_token = model.config.bos_token = str(tokenizer.start)
    model.config.eos_token = str(tokenizer.end)
    model.config.unk_token = str(tokenizer.start)  # never looked up, but it has to be a token
    model.config.layer_norm_epsilon = 1e-5
    model.validate()
    return model


def load(spec: Spec, precision: str, batches: int, threads_each: int) -> Translator:
    spec.optimize(precision)
    with tempfile.TemporaryDirectory() as folder:
        spec.save(folder)
        return Translator(
            folder, compute_type=precision, inter_threads=batches, intra_threads=threads_each
        )


def _embeddings(stack: Spec, table: Spec, ours: Embeddings, config: TransformerConfig) -> None:
    table.weight = ours.tokens.weight.numpy()
    stack.scale_embeddings = config.scale_embeddings
    stack.position_encodings.encodings = ours.positions.numpy()
    if config.embedding_norm:
        _norm(stack.layernorm_embedding, ours.norm)


def _layer(spec: Spec, layer: Any) -> None:
    own: Attention = layer.self_attention
    _linear(spec.self_attention.linear[0], own.query, own.key, own.value)
    _linear(spec.self_attention.linear[1], own.output)
    _norm(spec.self_attention.layer_norm, own.norm)
    if isinstance(layer, DecoderLayer):
        cross = layer.cross_attention
        _linear(spec.attention.linear[0], cross.query)
        _linear(spec.attention.linear[1], cross.key, cross.value)
        _linear(spec.attention.linear[2], cross.output)
        _norm(spec.attention.layer_norm, cross.norm)
    _linear(spec.ffn.linear_0, layer.feed_forward.up)
    _linear(spec.ffn.linear_1, layer.feed_forward.down)
    _norm(spec.ffn.layer_norm, layer.feed_forward.norm)


def _linear(spec: Spec, *fused: nn.Linear) -> None:
    spec.weight = torch.cat([linear.weight for linear in fused]).numpy()
    spec.bias = torch.cat([linear.bias for linear in fused]).numpy()


def _norm(spec: Spec, norm: nn.Module) -> None:
    spec.gamma, spec.beta = (parameter.numpy() for parameter in norm.parameters())
