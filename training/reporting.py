"""What a run shows in the terminal."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from statistics import fmean

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from training.trainer import Trainer

console = Console(stderr=True, soft_wrap=True, markup=False, highlight=False)
LOG_SECONDS = 60  # between lines, when there is no terminal to draw a bar in


def say(message: str) -> None:
    console.print(message)


@contextmanager
def progress_bar(trainer: Trainer, seconds: float, visible: bool) -> Iterator[Callable[[], None]]:
    """A function to call after each step. The run ends with its schedule or after `seconds`."""
    progress = trainer.progress
    began, first_pairs = time.monotonic(), progress.pairs
    logged, first_done = began, None
    bar = Progress(
        BarColumn(), TextColumn("{task.description}"), console=console, disable=not visible
    )
    task = bar.add_task("", total=1)

    def show() -> None:
        nonlocal logged, first_done
        now = time.monotonic()
        first_done = trainer.done if first_done is None else first_done
        spent = now - began
        share = max(spent / seconds, (trainer.done - first_done) / (1 - first_done))
        left = timedelta(seconds=round(max(spent / share - spent, 0))) if share else "?"
        line = (
            f"epoch {progress.epoch + 1}, step {progress.step:,}, "
            f"loss {fmean(progress.losses[-50:]):.4f}, "
            f"{(progress.pairs - first_pairs) / spent:,.0f} pairs/s, {left} left"
        )
        bar.update(task, completed=share, description=line)
        if visible and not console.is_terminal and now - logged > LOG_SECONDS:
            say(line)
            logged = now

    with bar:
        yield show
