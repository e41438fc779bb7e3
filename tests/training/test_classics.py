"""The recurrent recipes, and the faults that tutorials usually have."""

import re

import pytest
import torch

from model_store.catalog import open_bundle
from model_store.errors import OmgimError
from model_store.model import Model
from model_store.network import pad
from model_store.recurrent import RecurrentConfig
from tests.support import translate, write_tsv
from training.examples import NO_LINK, Example, Examples
from training.objective import Objective
from training.setup import Setup
from training.trace import CLIP, LEARNING_RATE, walk

CPU = torch.device("cpu")


def network(**options):
    torch.manual_seed(0)
    return RecurrentConfig(source_vocabulary=9, target_vocabulary=9, **options).build()


@pytest.mark.parametrize(
    "options", [{}, {"attention": True}, {"cell": "rnn", "embedding": 0}, {"peek": True}]
)
def test_the_encoder_does_not_read_padding(options):
    model, tokens = network(**options), torch.tensor([[2, 5], [2, 6]])
    alone = model.decode(tokens[:1], model.encode(*pad([[4, 5]], CPU)))
    padded = model.decode(tokens, model.encode(*pad([[4, 5], [4, 5, 6, 7, 8]], CPU)))
    torch.testing.assert_close(padded.hidden[:1], alone.hidden)


def test_the_loss_masks_padding_and_nothing_else():
    model, targets = (
        network(attention=True),
        [[2, 0, 1, 3], [2, 4, 5, 6, 7, 3]],
    )  # 0 and 1 count too
    examples = Examples.of(
        Example([4, 5], target, [NO_LINK] * len(target), 1) for target in targets
    )
    expected = 0
    for target in map(torch.tensor, targets):
        hidden = model.decode(target[None, :-1], model.encode(*pad([[4, 5]], CPU))).hidden[0]
        expected -= model.logits(hidden).log_softmax(-1).gather(1, target[1:, None]).sum()
    torch.testing.assert_close(Objective(model)(examples.batch(torch.arange(2), CPU))[0], expected)


def test_without_teacher_forcing_the_decoder_reads_its_own_guesses():
    batch = Examples.of([Example([4, 5], [2, 4, 5, 6, 3], [NO_LINK] * 5, 1)]).batch(
        torch.arange(1), CPU
    )
    other = batch._replace(inputs=torch.tensor([[2, 8, 8, 8]]))
    free, forced = Objective(network(), teacher_forcing=0), Objective(network())
    assert free(batch)[0] == free(other)[0]
    assert forced(batch)[0] != forced(other)[0]


@pytest.mark.parametrize("recipe", ["lstm", "lstm-attention"])
def test_serving_cleans_text_exactly_as_training_did(train, tmp_path, recipe):
    pairs = [
        ("언어가★ (좋습니다)abc.", "I LIKE (languages)."),
        ("비가 안 와요!", "It isn't raining!"),
    ]
    train("run", recipe, "--data", write_tsv(tmp_path / "a.tsv", pairs), "--out", tmp_path / "run")
    model, setup = (
        Model(open_bundle(str(tmp_path / "run")), "cpu"),
        Setup.load(tmp_path / "run/setup.pt"),
    )
    served = [id_ for korean, _ in pairs for id_ in model.tokenizer.encode_source(korean).ids]
    assert served == setup.examples.source.tolist()
    assert model.tokenizer.words[:4] == ["<pad>", "<unk>", "<sos>", "<eos>"]
    assert sorted(model.tokenizer.words[4:]) == "! ' . i isn it languages like raining t".split()
    assert (
        translate(model, "언어가 좋습니다. 비가 안 와요!").translation
        == "I like languages. It isn't raining!"
    )


def test_the_attention_toy_learns_its_pair_and_draws_it(train, tmp_path):
    output = train("run", "attention-toy", "--out", tmp_path / "toy")
    assert "ich mochte ein bier -> i want a beer" in output
    assert float(re.search(r"^loss: (.*)", output, re.MULTILINE)[1]) < 0.0001
    assert (tmp_path / "toy/attention.png").read_bytes().startswith(b"\x89PNG")


def test_addition_learns_sums_that_it_never_saw(train, tmp_path):
    (tmp_path / "short.toml").write_text("extends = 'addition'\n[training]\nepochs = 6")
    assert "16+75 -> 91" in train("run", tmp_path / "short.toml", "--out", tmp_path / "sums")
    model = Model(open_bundle(str(tmp_path / "sums")), "cpu")
    assert model.manifest.scores["held_out_exact"] > 0.9
    assert translate(model, "16 + 75\n999+900").translation == "91\n1899"
    with pytest.raises(OmgimError, match="two numbers up to 999"):
        translate(model, "1000+1")


def test_the_trace_holds_together(train):
    steps = {
        step.name: torch.tensor(step.values) for step in walk() if "characters" not in step.name
    }
    assert steps["source embeddings"].shape == (3, 7, 3)
    assert steps["scores"].shape == (3, 4, 13)
    torch.testing.assert_close(steps["encoder states"][:, -1], steps["last hidden state"][0])
    torch.testing.assert_close(-steps["target probabilities"].log().mean(), steps["loss"])
    errors = steps["probabilities"] - torch.nn.functional.one_hot(steps["target ids"], 13)
    torch.testing.assert_close(steps["gradient of the scores"], errors / 12)
    unclipped = steps["gradient of decoder.rnn.weight_hh_l0"]
    torch.testing.assert_close(steps["clipped gradient"], unclipped * CLIP / steps["gradient norm"])
    moved = steps["weights after the update"] - steps["weights before the update"]
    torch.testing.assert_close(moved, -LEARNING_RATE * unclipped.sign(), atol=0.01, rtol=0)
    assert "== source embeddings (3, 7, 3)" in train("trace")
