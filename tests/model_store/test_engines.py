import numpy as np
import pytest
import torch

from model_store.engines.base import Search, length_limit
from model_store.engines.ct2_engine import CT2Engine
from model_store.errors import OmgimError
from model_store.model import Model
from model_store.network import pad

TEXTS = [
    "배가 아파요.",
    "눈이 와요.",
    "우산",
    "어제 친구와 함께 도서관에서 책을 읽었습니다.",
    "정부는 내년부터 모든 초등학교에서 환경 교육을 늘리겠다고 발표했다.",
]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture(scope="module")
def sources(model):
    return [model.tokenizer.encode_source(text).ids for text in TEXTS]


@pytest.fixture(scope="module")
def float_ct2(model):
    return CT2Engine(model.bundle.network(), model.config, model.tokenizer, 1, "float32")


@pytest.mark.parametrize(("beam", "penalty"), [(1, 1), (4, 1), (4, 1.5)])
def test_the_engines_agree_on_output_scores_and_attention(model, float_ct2, sources, beam, penalty):
    search = Search(beam, hypotheses=beam, attention=True, repetition_penalty=penalty)
    both = (engine.translate(sources, search) for engine in (float_ct2, model.torch_engine))
    for theirs, ours in zip(*both, strict=True):
        assert [h.ids for h in theirs] == [h.ids for h in ours]
        for first, second in zip(theirs, ours, strict=True):
            assert first.score == pytest.approx(second.score, abs=1e-3)
            np.testing.assert_allclose(first.attention, second.attention, atol=1e-3)
            np.testing.assert_allclose(first.attention.sum(1), 1, atol=1e-3)


def test_int8_attention_is_close_to_the_float_networks(model, sources):
    assert model.engine.name == "ctranslate2"
    found = model.engine.translate(sources, Search(attention=True))
    for source, (best,) in zip(sources, found, strict=True):
        exact = model.attend(source, best.ids, -1, 0)
        assert np.abs(best.attention - exact).sum(1).mean() < 0.1


@pytest.mark.parametrize("engine", ["engine", "torch_engine"])
def test_a_translation_does_not_depend_on_its_batch(model, sources, engine):
    translate = getattr(model, engine).translate
    together = translate(sources * 3, Search(attention=True))
    for source, (batched,) in zip(sources, together, strict=False):
        ((alone,),) = translate([source], Search(attention=True))
        assert alone.ids == batched.ids
        assert alone.score == pytest.approx(batched.score, abs=0.02)
        np.testing.assert_allclose(alone.attention, batched.attention, atol=0.05)


def test_each_sentence_has_its_own_length_limit(model, sources):
    network = model.bundle.network()
    network.output_bias.data[model.tokenizer.end] = -1e4  # so that it never stops by itself
    engines = (
        CT2Engine(network, model.config, model.tokenizer, 1),
        type(model.torch_engine)(network, model.tokenizer, model.config.positions, "cpu"),
    )
    for engine in engines:
        lengths = [len(best.ids) for (best,) in engine.translate(sources[1:4], Search(2))]
        assert lengths == [length_limit(source, 256) for source in sources[1:4]]


@torch.no_grad()
def test_cached_decoding_equals_decoding_at_once(model, sources):
    network, tokens = model.torch_engine.network, torch.tensor([[0, 400, 500, 600]] * len(sources))
    state = network.encode(*pad(sources, torch.device("cpu")))
    at_once = network.decode(tokens, state).hidden
    first = network.decode(tokens[:, :1], state)
    rest = network.decode(tokens[:, 1:], first.state)
    torch.testing.assert_close(
        torch.cat([first.hidden, rest.hidden], 1), at_once, atol=1e-4, rtol=0
    )


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_asking_for_a_missing_gpu_is_a_clear_error(model):
    with pytest.raises(OmgimError, match="cuda was asked for"):
        Model(model.bundle, "cuda")


@needs_gpu
def test_the_gpu_in_half_precision_agrees_with_the_cpu(model, sources):
    gpu = Model(model.bundle, "cuda")
    assert next(gpu.torch_engine.network.parameters()).dtype == torch.float16
    both = (m.torch_engine.translate(sources, Search(attention=True)) for m in (gpu, model))
    for (half,), (full,) in zip(*both, strict=True):
        assert half.ids == full.ids
        np.testing.assert_allclose(half.attention, full.attention, atol=0.05)
