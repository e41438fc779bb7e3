"""The `omgim` command. Each subcommand imports what it needs, so that `--help` is instant."""

import signal
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic import ValidationError

from model_store.errors import OmgimError

if TYPE_CHECKING:
    from app.settings import Settings

app = typer.Typer(
    help="Korean to English, on your own machine.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
models_app = typer.Typer(help="List and add models.", no_args_is_help=True)
app.add_typer(models_app, name="models")

Device = StrEnum("Device", "auto cpu cuda")
Level = StrEnum("Level", "word morpheme token")
ModelOption = Annotated[str | None, typer.Option(help="A model's name, or a bundle's folder.")]
ModelsOption = Annotated[Path | None, typer.Option(help="A folder with more models.")]
DeviceOption = Annotated[Device | None, typer.Option(help="Default: the GPU, if there is one.")]


@app.command()
def serve(
    host: Annotated[str | None, typer.Option(help="Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(help="Default: 8000.")] = None,
    models: ModelsOption = None,
    model: Annotated[str | None, typer.Option(help="The default model, ko-en if unset.")] = None,
    device: DeviceOption = None,
) -> None:
    """Serve the API and the web page. Each option is also an OMGIM_* variable."""
    from app.http import server

    server.serve(_settings(host=host, port=port, models=models, model=model, device=device))


@app.command()
def translate(
    text: Annotated[str | None, typer.Argument(help="Default: standard input.")] = None,
    file: Annotated[Path | None, typer.Option(help="A .txt, .md, .html, .srt or .vtt.")] = None,
    output: Annotated[Path | None, typer.Option(help="Default: standard output.")] = None,
    model: ModelOption = None,
    glossary: Annotated[Path | None, typer.Option(help="A CSV or TSV of terms.")] = None,
    models: ModelsOption = None,
    device: DeviceOption = None,
) -> None:
    """Translate text or a file."""
    from app import commands

    commands.translate(
        _settings(model=model, models=models, device=device), text, file, output, glossary
    )


@app.command()
def attention(
    text: str,
    output: Annotated[Path | None, typer.Option(help="An SVG. Default: the terminal.")] = None,
    model: ModelOption = None,
    level: Level = Level.word,
    layer: Annotated[int | None, typer.Option(min=0, help="Default: the last.")] = None,
    head: Annotated[int | None, typer.Option(min=0, help="Default: 0.")] = None,
    models: ModelsOption = None,
) -> None:
    """Draw the attention behind a translation."""
    from app import commands
    from app.schemas import Options

    fields = {"decoding": "attention", "level": level.value, "layer": layer, "head": head}
    commands.attention(
        _settings(model=model, models=models), text, Options.model_validate(fields), output
    )


@app.command()
def evaluate(
    pairs: Annotated[list[Path], typer.Argument(help="Korean-English pairs, as for training.")],
    model: ModelOption = None,
    models: ModelsOption = None,
    device: DeviceOption = None,
) -> None:
    """Score a model with sacreBLEU's BLEU and chrF."""
    from app import commands

    commands.evaluate(_settings(model=model, models=models, device=device), pairs)


@models_app.command("list")
def list_models(models: ModelsOption = None) -> None:
    """Show the models that can be served."""
    from app import commands

    commands.list_models(_settings(models=models))


@models_app.command()
def pull(
    source: Annotated[str, typer.Argument(help="opus-mt-ko-en, OWNER/NAME, or a folder.")],
    name: Annotated[str | None, typer.Option(help="Default: the source's own.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a model of that name.")] = False,
) -> None:
    """Download a Marian model from huggingface.co, or take one from a folder, and convert it."""
    from model_store.marian.pull import pull as pull_model

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it too cleans up
    bundle, check = pull_model(source, name, force)
    print(
        f"{check}\nInstalled in {bundle.folder}\nServe it with: omgim serve --model {bundle.name}"
    )


def _settings(**options: Any) -> "Settings":
    """The options that were given, over the environment's."""
    from app.settings import Settings

    given = {name: str(value) for name, value in options.items() if value is not None}
    try:
        return Settings(**given)  # type: ignore[arg-type]
    except ValidationError as error:
        problems = (
            f"{e['loc'][0]} (OMGIM_{str(e['loc'][0]).upper()}): {e['msg']}" for e in error.errors()
        )
        raise OmgimError("; ".join(problems)) from None


def main() -> None:
    try:
        app()
    except (OmgimError, OSError) as error:
        sys.exit(f"error: {error}")
