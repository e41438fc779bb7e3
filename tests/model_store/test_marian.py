import json
import os
import shutil

import numpy as np
import pytest
import safetensors.torch
import sentencepiece
import torch
from transformers import MarianMTModel, MarianTokenizer

from model_store.catalog import find_bundles, user_folder
from model_store.engines.base import Search
from model_store.engines.ct2_engine import CT2Engine
from model_store.errors import OmgimError
from model_store.marian.convert import convert
from model_store.marian.pull import pull
from model_store.model import Model
from model_store.placeholders import PLACEHOLDERS
from tests.support import translate

TEXTS = ["학생이 사과를 산다.", "감사합니다.", "가수가 물 좀 판다", "농부가 낯선 우산을 만든다."]


@pytest.fixture(scope="module")
def ours(marian_folder, tmp_path_factory):
    return Model(convert(marian_folder, tmp_path_factory.mktemp("bundle") / "marian", {}), "cpu")


@pytest.fixture(scope="module")
def theirs(marian_folder):
    model = MarianMTModel.from_pretrained(marian_folder, attn_implementation="eager").eval()
    return model, MarianTokenizer.from_pretrained(marian_folder)


@pytest.fixture
def folder(marian_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return shutil.copytree(marian_folder, tmp_path / "copy")


def edit_json(path, change):
    path.write_text(json.dumps(change(json.loads(path.read_text()))))


@pytest.mark.parametrize("text", TEXTS)
def test_tokens_logits_and_attention_match_transformers(ours, theirs, text):
    model, tokenizer = theirs
    source, target = ours.tokenizer.encode_source(text), ours.tokenizer.encode_target("Thank you.")
    assert source.ids == tokenizer(text).input_ids
    assert target.ids[1:] == tokenizer(text_target="Thank you.").input_ids
    assert "".join(text[start:end] for start, end in source.spans) == text.replace(" ", "")

    ids, inputs = torch.tensor([source.ids]), torch.tensor([target.ids])
    network = ours.bundle.network()
    with torch.no_grad():
        expected = model(ids, decoder_input_ids=inputs, output_attentions=True)
        decoded = network.decode(inputs, network.encode(ids, torch.ones_like(ids).bool()))
        logits = network.logits(decoded.hidden)
    torch.testing.assert_close(logits[..., :-1], expected.logits[..., :-1], atol=1e-4, rtol=0)
    assert logits.softmax(-1)[..., -1].max() == 0  # the pad token is banned
    torch.testing.assert_close(
        decoded.attention, list(expected.cross_attentions), atol=1e-5, rtol=0
    )


@pytest.mark.parametrize("beam", [1, 4])
def test_both_engines_find_what_transformers_finds(ours, theirs, beam):
    model, tokenizer = theirs
    expected = model.generate(
        **tokenizer(TEXTS, padding=True, return_tensors="pt"),
        num_beams=beam,
        early_stopping=beam > 1,
        max_new_tokens=40,
        bad_words_ids=[[tokenizer.pad_token_id]],
    )
    texts = tokenizer.batch_decode(expected, skip_special_tokens=True)
    sources = [ours.tokenizer.encode_source(text).ids for text in TEXTS]
    exact = CT2Engine(ours.bundle.network(), ours.config, ours.tokenizer, 1, "float32")
    found = [e.translate(sources, Search(beam, attention=True)) for e in (exact, ours.torch_engine)]
    for text, (first,), (second,) in zip(texts, *found, strict=True):
        assert (
            ours.tokenizer.decode(first.ids).text == text == ours.tokenizer.decode(second.ids).text
        )
        np.testing.assert_allclose(first.attention, second.attention, atol=1e-4)


def test_stand_ins_go_in_and_come_back_as_placeholders(ours):
    tokens = ours.tokenizer.encode_target(f"The {PLACEHOLDERS[0]} buys {PLACEHOLDERS[9]}.")
    decoded = ours.tokenizer.decode(tokens.ids[1:-1])
    assert decoded.text == tokens.text
    assert {decoded.text[a:b] for a, b in decoded.spans} >= {PLACEHOLDERS[0], PLACEHOLDERS[9]}


def test_protected_text_survives_a_model_that_never_copies(ours):
    text = "학생이 https://a.kr/b에서 {name}의 사과를 3만 5천 개, 17개 산다."
    english = translate(ours, text, glossary={"사과": "Fuji"}).translation
    for kept in ("https://a.kr/b", "{name}", "35,000", "17", "Fuji"):
        assert english.count(kept) == 1
    assert not set(english) & {*PLACEHOLDERS, "X"}


def test_pulling_a_folder_installs_a_checked_bundle(folder):
    bundle, check = pull(str(folder), "small")
    assert check == "Checked: 감사합니다. -> Thank you." or "student" in check
    assert find_bundles()["small"] == bundle.folder
    assert (bundle.manifest.license, bundle.manifest.source_language) == ("apache-2.0", "ko")
    with pytest.raises(OmgimError, match="--force"):
        pull(str(folder), "small")
    assert pull(str(folder), "small", force=True)[0].folder == bundle.folder


def test_half_precision_torch_weights_with_a_stray_output_table(folder):
    weights = safetensors.torch.load_file(folder / "model.safetensors")
    weights["lm_head.weight"] = torch.randn_like(weights["model.shared.weight"])
    torch.save(
        {name: tensor.half() for name, tensor in weights.items()}, folder / "pytorch_model.bin"
    )
    (folder / "model.safetensors").unlink()
    model = Model(pull(str(folder))[0], "cpu")
    assert translate(model, "학생이 사과를 산다.").translation == "The student buys apples."


def test_two_vocabularies_behind_one_list_are_repaired(folder):
    """The tc-big fault: each side is in its own SentencePiece order, and `vocab.json` is one."""
    from transformers import MarianConfig

    sides = {"source": "가나다라마바사아자차", "target": "abcdefghij"}
    for side, letters in sides.items():
        with (folder / f"{side}.spm").open("wb") as file:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter([letters]),
                model_writer=file,
                model_type="char",
                minloglevel=2,
            )
    source, target = (sentencepiece.SentencePieceProcessor(str(folder / f"{s}.spm")) for s in sides)
    size = len(target)
    (folder / "vocab.json").write_text(json.dumps({target.id_to_piece(i): i for i in range(size)}))
    ids = {"vocab_size": size + 1, "decoder_vocab_size": size + 1, "pad_token_id": size}
    config = MarianConfig.from_pretrained(folder, decoder_start_token_id=size, **ids)
    MarianMTModel(config).save_pretrained(folder)
    tokenizer = convert(folder, folder / "bundle", {}).tokenizer()
    assert tokenizer.encode_source("다가").ids == [*source.encode("다가"), source.eos_id()]
    assert tokenizer.decode(target.encode("bad")).text == "bad"


class Intruder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def not_marian(folder):
    edit_json(folder / "config.json", lambda config: config | {"model_type": "bert"})


def foreign_vocabulary(folder):
    edit_json(folder / "vocab.json", lambda ids: {f"{piece}!": id_ for piece, id_ in ids.items()})


def shuffled_vocabulary(folder):
    def rotated(ids):
        return {
            p: 2 + (i + 5) % (len(ids) - 3) if 1 < i < len(ids) - 1 else i for p, i in ids.items()
        }

    edit_json(folder / "vocab.json", rotated)


def pickled_code(folder):
    (folder / "model.safetensors").unlink()
    torch.save({"weight": Intruder(folder / "executed")}, folder / "pytorch_model.bin")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (not_marian, "not a Marian model"),
        (foreign_vocabulary, "vocabulary is mismatched"),
        (shuffled_vocabulary, "failed its check"),
        (pickled_code, "more than tensors"),
        (lambda folder: (folder / "source.spm").unlink(), "no source.spm"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "damaged"),
    ],
)
def test_a_bad_model_is_refused_and_leaves_nothing(folder, damage, cause):
    damage(folder)
    with pytest.raises(OmgimError, match=cause):
        pull(str(folder))
    assert not list(user_folder().iterdir())
    assert not (folder / "executed").exists()
