from xml.etree import ElementTree

import pytest
import torch
from typer.testing import CliRunner

from app.cli import app
from model_store.errors import OmgimError
from tests.support import command


def omgim(*arguments, **keywords):
    return (
        CliRunner()
        .invoke(app, list(map(str, arguments)), catch_exceptions=False, **keywords)
        .stdout
    )


def test_text_comes_from_an_argument_or_standard_input(tiny_run):
    expected = "The student buys apples.\n"
    assert omgim("translate", "학생이 사과를 산다.", "--model", tiny_run) == expected
    assert (
        omgim("translate", "--model", tiny_run, input="학생이 사과를 산다.\n".encode("cp949"))
        == expected
    )


def test_a_file_with_a_glossary_and_never_over_its_input(tmp_path):
    source, terms, output = tmp_path / "a.md", tmp_path / "terms.csv", tmp_path / "b.md"
    source.write_bytes("# 안내\r\n\r\n사과를 샀다.\r\n".encode("utf-16"))
    terms.write_bytes("용어집\r\nEnglish;Korean\r\nFuji;사과\r\n".encode("cp949"))
    omgim("translate", "--file", source, "--glossary", terms, "--output", output)
    assert output.read_bytes().startswith(b"# ")
    assert output.read_bytes().count(b"\r\n") == 3
    assert "Fuji" in output.read_text()

    (tmp_path / "link.md").symlink_to(source)
    with pytest.raises(OmgimError, match="over the input"):
        omgim("translate", "--file", source, "--output", tmp_path / "link.md")
    terms.write_text("사과,Fuji\n사과,Gala\n")
    with pytest.raises(OmgimError, match="both 'Fuji' and 'Gala'"):
        omgim("translate", "사과", "--glossary", terms)


def test_attention_is_drawn_in_the_terminal_or_as_a_file(tiny_run, tmp_path):
    arguments = ("attention", "학생이 사과를 산다.", "--model", tiny_run)
    translation, _, header, *rows = omgim(*arguments).strip().splitlines()
    assert (translation, header.split()) == (
        "The student buys apples.",
        ["학생이", "사과를", "산다."],
    )
    word, *shares = rows[2].split()
    assert (word, max(range(3), key=lambda column: int(shares[column][:-1]))) == ("buys", 2)
    omgim(*arguments, "--output", tmp_path / "a.svg")
    assert len(ElementTree.parse(tmp_path / "a.svg").findall(".//{*}title")) == 12


def test_evaluate_and_list(tiny_run, tiny):
    report = omgim("evaluate", tiny / "pairs.tsv", "--model", tiny_run)
    assert "BLEU 100.0" in report
    assert "chrF 100.0" in report
    assert f"transformer  ko -> en  {tiny_run / 'tiny'}" in omgim(
        "models", "list", "--models", tiny_run
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["translate", "--file", "missing.txt"], "missing.txt"),
        (["serve", "--port", "70000"], "OMGIM_PORT"),
        pytest.param(
            ["serve", "--device", "cuda"],
            "cuda was asked for",
            marks=pytest.mark.skipif(
                torch.cuda.is_available(), reason="needs a machine without a GPU"
            ),
        ),
    ],
)
def test_a_failure_is_one_line_and_a_status(arguments, cause):
    result = command("omgim", *arguments, text=True)
    assert result.returncode == 1
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1
