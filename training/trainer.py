"""The training loop and its checkpoint. It runs from token ids, with torch alone."""

import copy
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from torch import Tensor, distributed, nn

from model_store.network import AnyNetwork
from training.examples import Examples
from training.objective import Objective

CHECKPOINT_FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The `[training]` table of a recipe; docs/training.md explains each setting."""

    epochs: int
    batch_pairs: int = 1_000_000
    batch_tokens: int = 1_000_000
    learning_rate: float = 1e-3
    rate_scales: dict[str, float] = field(default_factory=dict)  # by name prefix; 0 freezes
    fine_tuning_scale: float = 1.0
    betas: tuple[float, float] = (0.9, 0.999)
    weight_decay: float = 0.0
    warmup_steps: int = 0
    decay_share: float = 0.0
    clip: float = 1.0
    teacher_forcing: float = 1.0
    alignment_weight: float = 0.0
    dropout: float = 0.0
    label_smoothing: float = 0.0
    regularize_from_epoch: int = 0
    average_share: float = 0.0


@dataclass
class Progress:
    step: int = 0
    epoch: int = 0
    batch: int = 0  # the next one of this epoch
    pairs: int = 0
    seconds: float = 0.0
    losses: list[float] = field(default_factory=list)  # per step
    held_out_losses: dict[int, float] = field(default_factory=dict)  # by step


class Trainer:
    """Every random draw is seeded by the step, so a resumed run matches an unbroken one."""

    def __init__(
        self,
        network: AnyNetwork,
        examples: Examples,
        schedule: Schedule,
        seed: int,
        device: torch.device,
    ) -> None:
        self.network = network.to(device)
        self.examples, self.schedule, self.seed, self.device = examples, schedule, seed, device
        self.progress = Progress()
        self.done = 0.0  # the share of the schedule
        # A running average stands in for the decay that a run stopped early never reaches.
        self.average = copy.deepcopy(network).eval().requires_grad_(False)
        self.scales = []
        for name, parameter in network.named_parameters():
            matches = [prefix for prefix in schedule.rate_scales if name.startswith(prefix)]
            self.scales.append(schedule.rate_scales[max(matches, key=len)] if matches else 1.0)
            parameter.requires_grad_(self.scales[-1] > 0)
        groups = [{"params": [parameter]} for parameter in network.parameters()]
        self.optimizer = torch.optim.AdamW(
            groups, betas=schedule.betas, weight_decay=schedule.weight_decay, fused=True
        )
        self.objective: nn.Module = Objective(network, schedule.teacher_forcing)
        self.rank, self.ranks = 0, 1
        if distributed.is_initialized():
            self.rank, self.ranks = distributed.get_rank(), distributed.get_world_size()
            self.objective = nn.parallel.DistributedDataParallel(self.objective)

    def steps(self) -> Iterator[float]:
        """Train to the end of the schedule, yielding each step's loss per token."""
        progress, schedule = self.progress, self.schedule
        while progress.epoch < schedule.epochs:
            plan = self._plan(self.examples, self.seed + progress.epoch)
            for rows in plan[progress.batch :]:
                self.done = (progress.epoch + progress.batch / len(plan)) / schedule.epochs
                progress.losses.append(self._step(rows))
                progress.step += 1
                progress.batch += 1
                progress.pairs += len(rows)
                yield progress.losses[-1]
            progress.epoch, progress.batch = progress.epoch + 1, 0

    @torch.inference_mode()
    def validate(self, examples: Examples) -> float:
        """The averaged network's loss per token on held-out examples."""
        objective = Objective(self.average)
        batches = (examples.batch(rows, self.device) for rows in self._plan(examples, 0))
        total = sum(objective(batch)[0].item() for batch in batches)
        loss = float(total / (len(examples.target) - len(examples)))
        self.progress.held_out_losses[self.progress.step] = loss
        return loss

    def save(self, path: Path) -> None:
        checkpoint = {
            "format": CHECKPOINT_FORMAT,
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "moments": self.optimizer.state_dict()["state"],
            "progress": asdict(self.progress),
        }
        save_atomically(checkpoint, path)

    def restore(self, path: Path) -> None:
        checkpoint = torch.load(path, map_location=self.device, weights_only=True)
        self.network.load_state_dict(checkpoint["network"])
        self.average.load_state_dict(checkpoint["average"])
        self.optimizer.load_state_dict(
            self.optimizer.state_dict() | {"state": checkpoint["moments"]}
        )
        self.progress = Progress(**checkpoint["progress"])

    def _plan(self, examples: Examples, seed: int) -> list[Tensor]:
        return examples.plan(seed, self.schedule.batch_pairs, self.schedule.batch_tokens)

    def _step(self, rows: Tensor) -> float:
        schedule = self.schedule
        torch.manual_seed(self.seed * 1_000_003 + self.progress.step)
        regularized = self.progress.epoch >= schedule.regularize_from_epoch
        for module in self.network.modules():
            if isinstance(module, nn.Dropout):
                module.p = schedule.dropout * regularized
        for group, scale in zip(self.optimizer.param_groups, self.scales, strict=True):
            group["lr"] = self._rate() * scale

        # Ranks share one batch. One left without a row still has to join the reduction.
        mine = rows[self.rank :: self.ranks]
        batch = self.examples.batch(mine if len(mine) else rows[:1], self.device)
        tokens = (self.examples.ends[rows + 1] - self.examples.ends[rows] - 1)[:, 1].sum().item()
        share = bool(len(mine)) / tokens
        with torch.autocast(self.device.type, torch.bfloat16, enabled=has_bfloat16(self.device)):
            words, links = self.objective(batch, schedule.label_smoothing * regularized)
        ((words + schedule.alignment_weight * links) * share * self.ranks).backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), schedule.clip)
        self.optimizer.step()
        self.optimizer.zero_grad()
        self._update_average()

        loss = words.detach() * share
        if self.ranks > 1:
            distributed.all_reduce(loss)
        return float(loss)

    def _rate(self) -> float:
        """Warm up, stay flat, then fall to nothing over the schedule's last `decay_share`."""
        schedule = self.schedule
        warm = (self.progress.step + 1) / (schedule.warmup_steps + 1)
        cool = (1 - self.done) / schedule.decay_share if schedule.decay_share else 1
        return schedule.learning_rate * min(warm, 1, cool)

    @torch.no_grad()
    def _update_average(self) -> None:
        weight = 1 / (1 + self.schedule.average_share * self.progress.step)
        for mean, now in zip(self.average.parameters(), self.network.parameters(), strict=True):
            if now.requires_grad:
                mean.lerp_(now, weight)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has it; emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    abilities = torch.cpu.get_capabilities()
    return bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16"))


def save_atomically(value: object, path: Path) -> None:
    """A kill at any moment leaves the old file or the new one."""
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        torch.save(value, file)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
