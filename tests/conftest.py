import os

import hypothesis
import pytest
from typer.testing import CliRunner

from model_store.catalog import open_bundle
from model_store.model import Model
from tests.marian_model import build_marian
from tests.support import TINY_PAIRS, TINY_TRANSFORMER, serving, write_tsv
from training.cli import app as training_app

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _apart_from_the_user(tmp_path_factory):
    """Neither the user's own models nor their settings reach a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        for name in [name for name in os.environ if name.startswith("OMGIM_")]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def model():
    return Model(open_bundle("ko-en"), "cpu")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def train():
    def run(*arguments):
        result = CliRunner().invoke(training_app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A folder with a tiny Transformer's recipe and corpus."""
    folder = tmp_path_factory.mktemp("tiny")
    (folder / "recipe.toml").write_text(TINY_TRANSFORMER)
    write_tsv(folder / "pairs.tsv", TINY_PAIRS)
    return folder


@pytest.fixture(scope="session")
def tiny_run(tiny, train):
    train("run", tiny / "recipe.toml", "--data", tiny / "pairs.tsv", "--out", tiny / "tiny")
    return tiny / "tiny"


@pytest.fixture(scope="session")
def marian_folder(tmp_path_factory):
    return build_marian(tmp_path_factory.mktemp("marian") / "small-marian")
