"""Whether attention peaks on the word translated, judged by a dictionary."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from kiwipiepy import Token

from app.text.attention import pooled, units
from benchmarks.harness import SAMPLE, pairs_in
from model_store.catalog import DEFAULT_MODEL, open_bundle
from model_store.engines.base import Search
from model_store.korean import kiwi
from model_store.model import Model
from model_store.network import pad

EVERYDAY = 3  # times that a word occurs in the sample corpus, which is on everyday topics
Glosses = dict[str, set[str]]


def main(
    pairs: Path,
    dictionary: list[Path],
    model: str = DEFAULT_MODEL,
    misses: Annotated[bool, typer.Option(help="List the everyday words that miss.")] = False,
) -> None:
    """A content word counts if a one-word gloss of it is in the reference, exactly once."""
    glosses: Glosses = defaultdict(set)
    for korean, english in (pair for path in dictionary for pair in pairs_in(path)):
        listed = (sense.strip().removeprefix("to ") for sense in re.split("[,;]", english))
        glosses[korean] |= {_stem(sense) for sense in listed if sense.isalpha() and len(sense) > 2}
    loaded = Model(open_bundle(model), "cpu")
    tokenizer, network = loaded.tokenizer, loaded.torch_engine.network
    everyday = Counter(t.lemma for pair in pairs_in(SAMPLE) for t in kiwi().tokenize(pair.source))
    outcomes: list[tuple[bool, bool]] = []  # whether a word is an everyday one, and was translated
    hits = np.zeros(loaded.config.attention_shape)
    for korean, reference in pairs_in(pairs):
        source = tokenizer.encode_source(korean)
        ((best,),) = loaded.engine.translate([source.ids], Search())
        target = tokenizer.decode(best.ids)
        with torch.inference_mode():
            state = network.encode(*pad([source.ids], torch.device("cpu")))
            layers = network.decode(torch.tensor([[tokenizer.start, *best.ids]]), state).attention
        heads = torch.cat(layers)[:, :, :-1].numpy()  # (layers, heads, target, source)
        columns, rows = (units(t.text, t.spans, "word", korean=False) for t in (source, target))
        words = [_stem(target.text[start:end]) for start, end in rows]
        for token in _content_words(korean, reference, glosses):
            row = next((i for i, word in enumerate(words) if word in glosses[token.lemma]), None)
            outcomes.append((everyday[token.lemma] >= EVERYDAY, row is not None))
            if row is None:
                if misses and everyday[token.lemma] >= EVERYDAY:
                    print(token.lemma, korean, target.text, sep="\t")
                continue
            for head in np.ndindex(hits.shape):
                weights = pooled(
                    heads[head], (target.spans, rows[row : row + 1]), (source.spans, columns)
                )
                start, end = columns[weights.argmax()]
                hits[head] += start <= token.start < end
    others = (hits.sum() - hits[-1, 0]) / (hits.size - 1)
    common, found = np.array(outcomes).T
    translated = found.sum()
    print(f"{len(found)} content words; {found.mean():.1%} came out as a dictionary gloss")
    print(f"{common.sum()} everyday ones; {found[common].mean():.1%} did")
    print(f"Peak on the right word, for the alignment head: {hits[-1, 0] / translated:.1%}")
    print(f"The mean of the other heads: {others / translated:.1%}")


def _content_words(korean: str, reference: str, glosses: Glosses) -> Iterator[Token]:
    tokens = [
        token
        for token in kiwi().tokenize(korean)
        if token.tag[:3] in {"NNG", "VV", "VA", "VV-", "VA-"}
    ]
    lemmas, stems = [token.lemma for token in tokens], list(map(_stem, reference.split()))
    for token in tokens:
        senses = glosses.get(token.lemma, set())
        if lemmas.count(token.lemma) == 1 and sum(stem in senses for stem in stems) == 1:
            yield token


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", re.sub(r"\W", "", word.lower()))


if __name__ == "__main__":
    typer.run(main)
