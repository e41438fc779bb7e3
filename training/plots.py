"""The pictures that a run leaves."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from model_store.engines.base import Matrix
from training.trainer import Progress


def plot_losses(progress: Progress, path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    window = max(1, len(progress.losses) // 300)
    steps = np.arange(window, len(progress.losses) + 1, window)
    means = np.reshape(progress.losses[: len(steps) * window], (-1, window)).mean(1)
    axes.plot(steps, means, label="training")
    if held_out := progress.held_out_losses:
        axes.plot(list(held_out), list(held_out.values()), "o-", label="held out")
    axes.set(xlabel="step", ylabel="loss per token", yscale="log")
    axes.legend()
    figure.savefig(path, dpi=120)


def plot_attention(weights: Matrix, source: list[str], target: list[str], path: Path) -> None:
    figure = Figure(figsize=(5, 4), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(
        axes.imshow(weights, cmap="viridis", vmin=0, vmax=1, aspect="auto"), label="attention"
    )
    axes.set_xticks(range(len(source)), source)
    axes.set_yticks(range(len(target)), target)
    axes.set(xlabel="source", ylabel="translation")
    figure.savefig(path, dpi=120)
