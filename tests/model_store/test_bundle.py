import json
import os
import shutil

import pytest
import torch

from model_store.bundle import Bundle, BundleError, dequantized, quantized, write_bundle
from model_store.catalog import BUNDLED, UnknownModelError, find_bundles, open_bundle
from model_store.model import Model


@pytest.fixture
def folder(tiny_run, tmp_path):
    return shutil.copytree(tiny_run / "tiny", tmp_path / "mine")


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[-10] ^= 1
    path.write_bytes(content)


def from_the_future(path):
    path.write_text(json.dumps({"format_version": 99, "anything": "else"}))


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("weights.safetensors", flip_a_byte, "weights.safetensors is damaged"),
        ("source.json", flip_a_byte, "source.json is damaged"),
        ("target.json", os.remove, "target.json: No such file"),
        ("manifest.json", lambda path: path.write_text("{"), "manifest.json is damaged"),
        ("manifest.json", from_the_future, "upgrade omgim"),
    ],
)
def test_a_damaged_or_newer_bundle_is_refused_by_name(folder, name, damage, cause):
    damage(folder / name)
    with pytest.raises(BundleError, match=f"'mine'.*{cause}"):
        Model(Bundle.open(folder), "cpu")


def test_a_failed_write_leaves_the_old_bundle_whole(folder, monkeypatch):
    bundle = Bundle.open(folder)
    weights = bundle.network().state_dict()

    def full_disk(_):
        raise OSError("no space")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        write_bundle(
            folder, bundle.manifest, {n: w * 0 for n, w in weights.items()}, bundle.tokenizer()
        )
    torch.testing.assert_close(Bundle.open(folder).network().state_dict(), weights)
    assert list(folder.parent.iterdir()) == [folder]


def test_int8_is_within_half_a_step_of_each_row():
    weight = torch.randn(8, 64) * torch.logspace(-3, 1, 8)[:, None]
    stored = quantized({"a.weight": weight})
    assert stored["a.weight"].dtype == torch.int8
    error = (dequantized(stored)["a.weight"] - weight).abs().amax(1)
    assert (error <= weight.abs().amax(1) / 253).all()


def test_models_are_found_by_name_by_folder_and_by_run(tiny_run):
    for root in (tiny_run / "tiny", tiny_run, tiny_run.parent):
        assert find_bundles(root)["tiny"] == tiny_run / "tiny"
    assert open_bundle(str(tiny_run)).folder == open_bundle("tiny", tiny_run).folder
    with pytest.raises(UnknownModelError, match="ko-en"):
        open_bundle("nothing")


@pytest.mark.parametrize(
    ("name", "limit"), [("ko-en", 45), ("ko-en-lstm", 5), ("ko-en-lstm-attention", 5)]
)
def test_the_shipped_bundles_stay_small(name, limit):
    assert 0 < sum(path.stat().st_size for path in (BUNDLED / name).iterdir()) < limit * 10**6
