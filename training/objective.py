"""What training minimises. Needs torch alone."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from model_store.network import AnyNetwork
from training.examples import IGNORED, Batch


class Objective(nn.Module):
    """Cross-entropy and the guided-alignment loss, each summed over a batch's target tokens."""

    def __init__(self, network: AnyNetwork, teacher_forcing: float = 1.0) -> None:
        super().__init__()
        self.network = network
        self.teacher_forcing = teacher_forcing

    def forward(self, batch: Batch, label_smoothing: float = 0.0) -> tuple[Tensor, Tensor]:
        hidden, attention = self._decode(batch)
        real = batch.labels != IGNORED
        logits = self.network.logits(hidden[real]).float()  # (real tokens, vocabulary)
        words = functional.cross_entropy(
            logits, batch.labels[real], reduction="sum", label_smoothing=label_smoothing
        )
        if not attention:
            return words, words.new_zeros(())
        return words, alignment_loss(attention[-1][:, 0].float(), batch.links)

    def _decode(self, batch: Batch) -> tuple[Tensor, list[Tensor]]:
        state = self.network.encode(batch.source, batch.mask)
        if self.teacher_forcing == 1:
            decoded = self.network.decode(batch.inputs, state)
            return decoded.hidden, decoded.attention
        steps = [self.network.decode(batch.inputs[:, :1], state)]
        for truth in batch.inputs.T[1:]:
            # On a coin's toss the decoder reads its own guess, as it will have to when serving.
            if torch.rand(()) < self.teacher_forcing:
                token = truth[:, None]
            else:
                token = self.network.logits(steps[-1].hidden.detach()).argmax(-1)
            steps.append(self.network.decode(token, steps[-1].state))
        return torch.cat([step.hidden for step in steps], 1), []


def alignment_loss(attention: Tensor, links: Tensor) -> Tensor:
    """Minus the log of the weight that each linked token gives its source tokens.

    attention: (batch, target, source). links: (batch, target, 2), ranges; empty if unlinked.
    """
    places = torch.arange(attention.shape[-1], device=attention.device)
    linked = (places >= links[..., :1]) & (places < links[..., 1:])
    weight = (attention * linked).sum(-1)[linked.any(-1)]
    return -(weight + 1e-6).log().sum()
