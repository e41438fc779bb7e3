"""What the commands do that work without a server."""

import asyncio
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import sacrebleu
from rich.console import Console
from rich.progress import Progress

from app.documents.formats import Format, open_file
from app.heatmap import to_svg, to_terminal
from app.schemas import Options, Translation
from app.settings import Settings
from app.translator import SHORT, Translator
from model_store.bundle import Bundle
from model_store.catalog import find_bundles, open_bundle
from model_store.errors import OmgimError
from model_store.files.pairs import read_pairs, read_table
from model_store.files.text import decode
from model_store.model import Model

errors = Console(stderr=True, soft_wrap=True, markup=False, highlight=False)


def translate(
    settings: Settings,
    text: str | None,
    file: Path | None,
    output: Path | None,
    glossary: Path | None,
) -> None:
    if text is not None and file:
        raise OmgimError("give TEXT or --file, not both")
    if output:
        _check_output(output, [path for path in (file, glossary) if path])
    options = Options(glossary=read_glossary(glossary) if glossary else None)
    format_: Format | None = None
    if file:
        text, format_, _ = open_file(file.name, file.read_bytes())
    elif text is None:
        text = decode(sys.stdin.buffer.read(), "standard input")
    else:
        text = decode(os.fsencode(text), "TEXT") + "\n"
    (result,) = _run(settings, [text], options, format_)
    if output:
        output.write_bytes(result.translation.encode())
    else:
        sys.stdout.buffer.write(result.translation.encode())


def attention(settings: Settings, text: str, options: Options, output: Path | None) -> None:
    if output and output.suffix.lower() != ".svg":
        raise OmgimError(f"the heatmap is an SVG, so {output} should end in .svg")
    (result,) = _run(settings, [decode(os.fsencode(text), "TEXT")], options)
    matrices = [sentence.attention for sentence in result.sentences if sentence.attention]
    if not matrices:
        raise OmgimError("the text has no Korean, so there is no attention to draw")
    console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
    console.print(result.translation, end="\n" if output else "\n\n")
    if output:
        output.write_bytes(to_svg(matrices).encode())
    for matrix in () if output else matrices:
        console.print(*to_terminal(matrix, console.width), sep="\n")


def evaluate(settings: Settings, paths: Sequence[Path]) -> None:
    files = list(read_pairs(paths))
    for line in (line for file in files for line in file.report()):
        errors.print(line)
    sources, references = zip(*(pair for file in files for pair in file.pairs), strict=True)
    outputs = [result.translation for result in _run(settings, sources, Options())]
    print(f"{len(outputs)} pairs")
    for metric in (sacrebleu.BLEU(), sacrebleu.CHRF()):
        score = metric.corpus_score(outputs, [references])
        print(f"{score.name.removesuffix('2')} {score.score:.1f}  ({metric.get_signature()})")


def list_models(settings: Settings) -> None:
    bundles = [Bundle.open(folder) for folder in find_bundles(settings.models).values()]
    width = max((len(bundle.name) for bundle in bundles), default=0)
    for bundle in bundles:
        manifest, mark = bundle.manifest, "*" if bundle.name == settings.model else " "
        languages = f"{manifest.source_language} -> {manifest.target_language}"
        kind = manifest.network.architecture
        print(f"{mark} {bundle.name:{width}}  {kind:11}  {languages}  {bundle.folder}")


def read_glossary(path: Path) -> dict[str, str]:
    file = read_table(path).checked()
    for line in file.report():
        errors.print(line)
    glossary: dict[str, str] = {}
    for korean, english in file.pairs:
        if glossary.setdefault(korean, english) != english:
            raise OmgimError(f"{path} gives {korean} as both '{glossary[korean]}' and '{english}'")
    return glossary


def _check_output(output: Path, inputs: Sequence[Path]) -> None:
    """Before the work, so that none of it is lost."""
    if output.exists() and any(map(output.samefile, inputs)):
        raise OmgimError(f"--output would write over the input {output}")
    if output.is_dir() or not os.access(output if output.exists() else output.parent, os.W_OK):
        raise OmgimError(f"cannot write the file {output}")


def _run(
    settings: Settings, texts: Sequence[str], options: Options, format_: Format | None = None
) -> list[Translation]:
    model = Model(open_bundle(settings.model, settings.models), settings.device, settings.threads)
    job = Translator([model], model.name).job(texts, options, format_)
    total = sum(map(len, texts))
    with Progress(console=errors, disable=total <= SHORT and not format_) as progress:
        task = progress.add_task("Translating", total=total)
        results = asyncio.run(
            job.run(lambda sentence: progress.advance(task, len(sentence.source)))
        )
        progress.update(task, completed=total)
    return results
