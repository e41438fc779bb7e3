import os
import subprocess
import time

import pytest
import torch

from model_store.catalog import open_bundle
from model_store.errors import OmgimError
from model_store.model import Model
from tests.support import BIN, TINY_PAIRS, free_port, translate, write_tsv
from training.recipe import load_recipe
from training.trainer import has_bfloat16


def variant(tiny, folder, settings):
    path = folder / "variant.toml"
    path.write_text(f"extends = '{tiny / 'recipe.toml'}'\n{settings}")
    return path


def checkpoint(run):
    return torch.load(run / "checkpoint.pt", weights_only=True)


def test_a_run_leaves_its_plot_and_says_how_it_was_made(tiny_run):
    assert (tiny_run / "loss.png").read_bytes().startswith(b"\x89PNG")
    manifest = open_bundle(str(tiny_run)).manifest
    assert (manifest.origin["pairs"], manifest.origin["pairs_seen"]) == (115, 115 * 40)
    assert manifest.scores == {"held_out_chrf": 100, "held_out_exact": 1}


def test_a_run_that_is_stopped_and_killed_matches_an_unbroken_one(tiny, train, tmp_path):
    settings = (
        "[data]\nvariant_share = 0.5\n[training]\nepochs = 30\ndropout = 0.1\naverage_share = 0.1"
    )
    run = ["run", variant(tiny, tmp_path, settings), "--data", tiny / "pairs.tsv", "--out"]
    train(*run, tmp_path / "whole")
    train(*run, tmp_path / "broken", "--minutes", 0.003)
    assert 0 < checkpoint(tmp_path / "broken")["progress"]["step"] < 200

    with subprocess.Popen(
        [BIN / "omgim-train", *run, tmp_path / "broken", "--resume"], stderr=subprocess.PIPE
    ) as process:
        assert process.stderr.readline().startswith(b"Resuming")
        time.sleep(0.5)
        process.kill()
    (tmp_path / "broken/checkpoint.partial").write_bytes(b"cut short")
    train(*run, tmp_path / "broken", "--resume")
    whole, broken = (checkpoint(tmp_path / name) for name in ("whole", "broken"))
    assert broken["progress"]["losses"] == whole["progress"]["losses"]
    torch.testing.assert_close(broken["average"], whole["average"], atol=0, rtol=0)


def test_two_processes_train_as_one_does(tiny, train, tmp_path):
    recipe = variant(tiny, tmp_path, "[training]\nepochs = 2\nbatch_pairs = 19")  # one batch of one
    run = ["run", recipe, "--data", tiny / "pairs.tsv", "--out"]
    train(*run, tmp_path / "one")
    launcher = [
        BIN / "torchrun",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={free_port()}",
    ]
    subprocess.run(
        [*launcher, "-m", "training", *run, tmp_path / "two"],
        check=True,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
    )
    one, two = (checkpoint(tmp_path / name)["progress"] for name in ("one", "two"))
    assert len(two["losses"]) == 14
    assert two["losses"] == pytest.approx(
        one["losses"], rel=0.02 if has_bfloat16(torch.device("cpu")) else 1e-3
    )
    assert open_bundle(str(tmp_path / "two")).name == "two"


def test_fine_tuning_starts_from_the_parent_and_learns_the_new_pairs(
    tiny, tiny_run, train, tmp_path
):
    pairs = [(korean, english.replace("student", "doctor")) for korean, english in TINY_PAIRS]
    data = write_tsv(tmp_path / "new.tsv", pairs)
    recipe = variant(tiny, tmp_path, "[training]\nepochs = 6\nfine_tuning_scale = 0.5")
    train("run", recipe, "--from", tiny_run, "--data", data, "--out", tmp_path / "tuned")
    assert checkpoint(tmp_path / "tuned")["progress"]["losses"][0] < 1
    tuned = Model(open_bundle(str(tmp_path / "tuned")), "cpu")
    assert translate(tuned, "학생이 책을 판다.").translation == "The doctor sells books."
    with pytest.raises(OmgimError, match="cannot fine-tune a transformer"):
        train("run", "lstm", "--from", tiny_run, "--out", tmp_path / "wrong")


def test_nothing_is_overwritten_unasked(tiny, tiny_run, train):
    with pytest.raises(OmgimError, match="add --resume"):
        train("run", "attention-toy", "--out", tiny_run)
    with pytest.raises(OmgimError, match="holds no run"):
        train("run", "attention-toy", "--out", tiny_run / "tiny", "--resume")
    with pytest.raises(OmgimError, match="began with another"):
        train("run", "attention-toy", "--out", tiny_run, "--resume")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("[training]\nlearning_rat = 1", "learning_rat"),
        ("[network]\nwidht = 8", "widht"),
        ("[network]\nheads = 5", "heads"),
        ("[data]\nheld_out = 'few'", "data.held_out"),
        ("[data\n", "line 2"),
    ],
)
def test_a_faulty_recipe_is_refused_by_setting(tiny, tmp_path, settings, cause):
    with pytest.raises(OmgimError, match=cause):
        load_recipe(str(variant(tiny, tmp_path, settings)))
