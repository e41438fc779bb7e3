"""A run's folder, from its first step to its exported bundle.

DIR/setup.pt  DIR/checkpoint.pt  DIR/loss.png  DIR/<DIR's name>/  (the bundle)
"""

import copy
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Event

import sacrebleu
from filelock import FileLock, Timeout

from model_store.bundle import Bundle, quantized, write_bundle
from model_store.engines.base import Search
from model_store.engines.torch_engine import TorchEngine
from model_store.errors import OmgimError
from training.plots import plot_losses
from training.ranks import Ranks
from training.recipe import Recipe
from training.reporting import progress_bar, say
from training.setup import Setup
from training.trainer import Trainer
from training.vocabulary import target_text

SETUP, CHECKPOINT, LOCK = "setup.pt", "checkpoint.pt", ".lock"
LEFT_BY_A_KILL = {LOCK, "setup.partial"}
CHECKPOINT_SECONDS = 120


@contextmanager
def claimed(folder: Path, resume: bool) -> Iterator[None]:
    """Hold a folder that is empty, or whose run we were asked to resume."""
    if (folder / SETUP).exists():
        if not resume:
            raise OmgimError(f"{folder} holds a run; add --resume, or choose another --out")
    elif folder.is_file() or any(p.name not in LEFT_BY_A_KILL for p in folder.glob("*")):
        raise OmgimError(f"{folder} is not empty and holds no run; choose another --out")
    try:
        with FileLock(folder / LOCK, blocking=False):
            yield
    except Timeout as error:
        raise OmgimError(f"another process is training in {folder}") from error


class Run:
    def __init__(self, folder: Path, recipe: Recipe, ranks: Ranks) -> None:
        """Open a run that has been set up, where its checkpoint left off."""
        self.folder, self.recipe, self.ranks = folder, recipe, ranks
        self.setup = Setup.load(folder / SETUP)
        manifest = self.setup.manifest
        schedule = recipe.training
        if manifest.origin["parent"]:
            scale = schedule.fine_tuning_scale
            rate, warmup = schedule.learning_rate * scale, round(schedule.warmup_steps * scale)
            schedule = replace(schedule, learning_rate=rate, warmup_steps=warmup)
        elif recipe.config(self.setup.tokenizer.sizes) != manifest.network:
            raise OmgimError(f"the run in {folder} began with another network than {recipe.name}'s")
        network = manifest.network.build()
        network.load_state_dict(self.setup.weights)
        self.trainer = Trainer(network, self.setup.examples, schedule, recipe.seed, ranks.device)
        if (folder / CHECKPOINT).exists():
            self.trainer.restore(folder / CHECKPOINT)

    def train(self, minutes: float | None) -> None:
        """Until the schedule ends, time is up, or Ctrl-C or SIGTERM asks for a clean stop."""
        trainer, progress = self.trainer, self.trainer.progress
        began = saved = time.monotonic()
        before, seconds = progress.seconds, 60 * minutes if minutes is not None else float("inf")
        with _stop_requests() as stop, progress_bar(trainer, seconds, self.ranks.leader) as show:
            for _ in trainer.steps():
                now = time.monotonic()
                progress.seconds = before + now - began
                show()
                if self.ranks.leader and progress.step % self.recipe.validate_every == 0:
                    self._validate()
                if self.ranks.leader and now - saved > CHECKPOINT_SECONDS:
                    trainer.save(self.folder / CHECKPOINT)
                    saved = now
                if self.ranks.any(stop.is_set() or now - began >= seconds):
                    break
            if self.ranks.leader:
                trainer.save(self.folder / CHECKPOINT)

    def export(self) -> Bundle:
        self._validate()
        progress, weights = self.trainer.progress, self.trainer.average.state_dict()
        origin = self.setup.manifest.origin | {
            "steps": progress.step,
            "pairs_seen": progress.pairs,
            "minutes": round(progress.seconds / 60, 1),
            "recipe": self.recipe.model_dump(mode="json", exclude_defaults=True),
        }
        license_ = self.recipe.license or self.setup.manifest.license
        update = {"origin": origin, "scores": self._scores(), "license": license_}
        return write_bundle(
            self.folder / self.folder.resolve().name,
            self.setup.manifest.model_copy(update=update),
            quantized(weights) if self.recipe.int8 else weights,
            self.setup.tokenizer,
        )

    def _validate(self) -> None:
        progress = self.trainer.progress
        if len(self.setup.held_out) and progress.step not in progress.held_out_losses:
            loss = self.trainer.validate(self.setup.held_out)
            say(f"step {progress.step:,}, {progress.pairs:,} pairs seen: held-out loss {loss:.3f}")
        plot_losses(progress, self.folder / "loss.png")

    def _scores(self) -> dict[str, float]:
        """Greedy translations of the held-out pairs, against references cleaned as in training."""
        tokenizer, positions = self.setup.tokenizer, self.setup.manifest.network.positions
        encoded = ((tokenizer.encode_source(s).ids, t) for s, t in self.setup.held_out_pairs)
        pairs = sorted((p for p in encoded if len(p[0]) <= positions), key=lambda p: len(p[0]))
        if not pairs:
            return {}
        network = copy.deepcopy(self.trainer.average)
        engine = TorchEngine(network, tokenizer, positions, self.ranks.device.type)
        outputs = [
            target_text(tokenizer.kind, tokenizer.decode(best.ids).text)
            for start in range(0, len(pairs), 64)
            for (best,) in engine.translate([s for s, _ in pairs[start : start + 64]], Search(1))
        ]
        references = [target_text(tokenizer.kind, target) for _, target in pairs]
        exact = sum(map(str.__eq__, outputs, references)) / len(pairs)
        return {
            "held_out_chrf": round(sacrebleu.corpus_chrf(outputs, [references]).score, 1),
            "held_out_exact": round(exact, 4),
        }


@contextmanager
def _stop_requests() -> Iterator[Event]:
    stop = Event()
    previous = {n: signal.signal(n, lambda *_: stop.set()) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
