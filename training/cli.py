"""The subcommands of `omgim-train`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from model_store.catalog import open_bundle
from training.demonstration import demonstrate
from training.ranks import joined_ranks
from training.recipe import load_recipe
from training.reporting import say
from training.run import SETUP, Run, claimed
from training.setup import set_up
from training.trace import walk

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def about() -> None:
    """Train translation models and export them as bundles."""


@app.command()
def run(
    recipe: Annotated[
        str,
        typer.Argument(
            help="A TOML file, or transformer, lstm, lstm-attention, attention-toy or addition."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The run's folder. The bundle takes its name.")],
    more_data: Annotated[list[Path] | None, typer.Argument(hidden=True)] = None,
    data: Annotated[
        list[Path] | None,
        typer.Option(help="Files or folders of pairs, one or more. Default: the sample corpus."),
    ] = None,
    minutes: Annotated[float | None, typer.Option(min=0.001, help="Stop after this long.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the run in --out.")] = False,
    parent: Annotated[str | None, typer.Option("--from", help="A model to fine-tune.")] = None,
) -> None:
    """Train a model, and export it as a bundle."""
    plan = load_recipe(recipe)
    with joined_ranks() as ranks, ExitStack() as stack:
        if ranks.leader:
            stack.enter_context(claimed(out, resume))
            if (out / SETUP).exists():
                say(f"Resuming {out}, with the data that it began with")
            else:
                paths = [*(data or []), *(more_data or [])]
                set_up(plan, paths, open_bundle(parent) if parent else None, say).save(out / SETUP)
        ranks.any(False)
        current = Run(out, plan, ranks)
        current.train(minutes)
        if ranks.leader:
            bundle = current.export()
            for name, score in bundle.manifest.scores.items():
                print(f"{name}: {score}")
            print(f"loss: {current.trainer.progress.losses[-1]:.6f}")
            if plan.demonstration:
                print(f"{plan.demonstration} -> {demonstrate(bundle, plan.demonstration, out)}")
            print(f"Exported {bundle.folder}")


@app.command()
def trace() -> None:
    """Print every step of one real forward and backward pass of a tiny addition model."""
    for step in walk():
        print(step)
