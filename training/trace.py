"""One training step of a tiny addition model, shown value by value.

Hooks on the real network record what passes through it; nothing is computed a second way.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_packed_sequence

from model_store.recurrent import RecurrentConfig, Seq2Seq
from model_store.tokenizers.sums import CHARACTERS, SumTokenizer
from training.examples import NO_LINK, Batch, Example, Examples
from training.objective import Objective

SUMS = {"16+75": "91", "52+607": "659", "999+999": "1998"}
CLIP, LEARNING_RATE = 0.25, 0.1  # the recipe's clip of 5 would not bite on so small a model
WATCHED = "decoder.rnn.weight_hh_l0"


@dataclass(frozen=True)
class Step:
    name: str
    meaning: str
    values: NDArray[Any]

    def __str__(self) -> str:
        shown = np.array2string(self.values, precision=3, suppress_small=True, max_line_width=100)
        return f"== {self.name} {self.values.shape}\n{self.meaning}\n{shown}\n"


def walk() -> Iterator[Step]:
    torch.manual_seed(42)
    size = len(CHARACTERS)
    network = Seq2Seq(
        RecurrentConfig(source_vocabulary=size, target_vocabulary=size, embedding=3, hidden=2)
    )
    batch = _batch()
    seen: dict[str, Any] = {}
    for name, module in network.named_modules():
        module.register_forward_hook(lambda _, __, out, name=name: seen.update({name: out}))
    loss = Objective(network)(batch)[0] / batch.labels.numel()
    yield from _forward(batch, seen)
    yield _step("loss", "The mean of minus the logs of those probabilities.", loss)
    yield from _backward(network, loss, seen["output"])


def _batch() -> Batch:
    tokenizer = SumTokenizer.of(reverse=False)
    examples = Examples.of(
        Example(tokenizer.encode_source(q).ids, tokenizer.encode_target(a).ids, [NO_LINK] * 5, 1)
        for q, a in SUMS.items()
    )
    return examples.batch(torch.arange(len(SUMS)), torch.device("cpu"))


def _forward(batch: Batch, seen: dict[str, Any]) -> Iterator[Step]:
    characters = np.array(list(CHARACTERS))
    packed, (hidden, cell) = seen["encoder.rnn"]
    states, _ = pad_packed_sequence(packed, batch_first=True)
    scores = seen["output"].view(*batch.labels.shape, -1)
    probabilities = scores.softmax(-1)
    right = probabilities.gather(2, batch.labels[..., None])[..., 0]
    yield Step("source characters", "Each question, padded to 7.", characters[batch.source.numpy()])
    yield _step("source ids", f"Each character's place in {CHARACTERS!r}.", batch.source)
    yield _step(
        "source embeddings", "Each id picks a row of a learned table.", seen["encoder.embedding"]
    )
    yield _step("encoder states", "The LSTM's hidden state after each character.", states)
    yield _step("last hidden state", "With the cell state, all that the decoder is told.", hidden)
    yield _step("last cell state", "The LSTM's memory after the last character.", cell)
    yield Step(
        "decoder characters",
        "The answer, a step late, behind `_`.",
        characters[batch.inputs.numpy()],
    )
    yield _step("decoder ids", "Teacher forcing: it reads the truth, not its guess.", batch.inputs)
    yield _step("decoder embeddings", "From the decoder's own table.", seen["decoder.embedding"])
    yield _step(
        "decoder states", "The second LSTM, started from the first's.", seen["decoder.rnn"][0]
    )
    yield _step("scores", "A linear layer scores all 13 characters at each step.", scores)
    yield _step("probabilities", "The softmax of the scores.", probabilities)
    yield _step("target ids", "What it should have written.", batch.labels)
    yield _step("target probabilities", "The probability that it gave each of those.", right)


def _backward(network: Seq2Seq, loss: Tensor, scores: Tensor) -> Iterator[Step]:
    scores.retain_grad()
    torch.autograd.backward(loss)
    meaning = "The probabilities, less 1 at the target, over the 12 steps."
    yield _step(
        "gradient of the scores", meaning, _gradient(scores).view(len(SUMS), -1, len(CHARACTERS))
    )
    for name, parameter in reversed(list(network.named_parameters())):
        yield _step(
            f"gradient of {name}", "How the loss moves with each value.", _gradient(parameter)
        )
    norm = nn.utils.clip_grad_norm_(network.parameters(), CLIP)
    yield _step("gradient norm", f"Of all gradients as one vector, which is cut to {CLIP}.", norm)
    weight = network.get_parameter(WATCHED)
    yield _step(
        "clipped gradient", f"Of {WATCHED}: the same direction, shorter.", _gradient(weight)
    )
    yield _step("weights before the update", f"{WATCHED}.", weight)
    torch.optim.Adam(network.parameters(), LEARNING_RATE).step()
    meaning = f"Adam's first step moves each by the learning rate, {LEARNING_RATE}, downhill."
    yield _step("weights after the update", meaning, weight)


def _gradient(tensor: Tensor) -> Tensor:
    assert tensor.grad is not None
    return tensor.grad


def _step(name: str, meaning: str, values: Tensor) -> Step:
    return Step(name, meaning, values.detach().numpy().copy())
