"""The pairs that a run learns from, and those it holds out."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from model_store.errors import OmgimError
from model_store.files.pairs import Pair, read_pairs
from training.recipe import Data

SAMPLE = Path(__file__).parent / "sample" / "starter.tsv"
MAX_CHARACTERS = 2000  # far past any limit in tokens; it keeps stray documents out of the aligner
Say = Callable[[str], None]


@dataclass(frozen=True)
class Corpus:
    pairs: list[Pair]
    weights: list[float]
    held_out: list[Pair]


def load_corpus(paths: Sequence[Path], data: Data, seed: int, say: Say) -> Corpus:
    if data.pairs or data.sums:
        if paths:
            raise OmgimError("this recipe makes its own pairs and takes no --data")
        pairs = [Pair(*pair) for pair in data.pairs] or sums(data.sums, Random(seed))
        return _split(pairs, [1.0] * len(pairs), data.held_out)
    pairs, weights = [], []
    for file in read_pairs(paths or [SAMPLE]):
        for line in file.report():
            say(line)
        fitting = [pair for pair in file.pairs if max(map(len, pair)) <= MAX_CHARACTERS]
        if too_long := len(file.pairs) - len(fitting):
            say(f"{file.path}: skipped {too_long}: over {MAX_CHARACTERS} characters")
        path = file.path.absolute()
        weight = next((w for pattern, w in data.weights.items() if path.match(pattern)), 1.0)
        say(f"{file.path}: {len(fitting):,} pairs" + f", weight {weight}" * (weight != 1))
        pairs += fitting
        weights += [weight] * len(fitting)
    return _split(pairs, weights, data.held_out)


def sums(count: int, random: Random) -> list[Pair]:
    """Distinct sums. Each number's length is drawn first, or short ones would hardly occur."""
    answers: dict[str, int] = {}
    while len(answers) < count:
        left, right = (random.randrange(10 ** random.randint(1, 3)) for _ in range(2))
        answers[f"{left}+{right}"] = left + right
    return [Pair(question, str(answer)) for question, answer in answers.items()]


def _split(pairs: list[Pair], weights: list[float], most: int) -> Corpus:
    """Hold out up to a tenth, by a hash of the source, so no source is on both sides."""
    general = {pair.source for pair, weight in zip(pairs, weights, strict=True) if weight >= 1}
    ranked = sorted(general, key=lambda source: (zlib.crc32(source.encode()), source))
    held = set(ranked[: min(most, len(ranked) // 10)])
    kept = [row for row, pair in enumerate(pairs) if pair.source not in held]
    held_out = {pair.source: pair for pair in pairs if pair.source in held}
    return Corpus([pairs[r] for r in kept], [weights[r] for r in kept], list(held_out.values()))
