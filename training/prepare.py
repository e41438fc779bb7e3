"""Pairs of text to examples: token ids, alignment links and weights."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from random import Random

from model_store.files.pairs import Pair
from model_store.tokenizers.base import NOWHERE, Tokenized, Tokenizer
from training.aligned import Aligned, aligned
from training.alignment import align
from training.corpus import Corpus, Say
from training.examples import NO_LINK, Example, Examples
from training.recipe import Data, Recipe
from training.swaps import Lexicon
from training.variants import variant, with_variables_hidden
from training.vocabulary import target_text
from training.words import Words, english_words, korean_words

DRAWS = 4  # forms of a pair, for each time that a pass sees it
INVENTED_NAMES = 0.3  # lone ones for each swap, to teach romanisation

Weighted = tuple[Aligned, float]


def training_examples(corpus: Corpus, tokenizer: Tokenizer, recipe: Recipe, say: Say) -> Examples:
    data = recipe.data
    if recipe.training.alignment_weight or data.variant_share or data.swap_share:
        say("Aligning words")
        pairs = varied(aligned_pairs(corpus.pairs), corpus.weights, data, Random(recipe.seed))
    else:
        pairs = zip((Aligned(*pair, []) for pair in corpus.pairs), corpus.weights, strict=True)
    return _encoded(pairs, tokenizer, data.max_tokens, say)


def held_out_examples(
    pairs: list[Pair], tokenizer: Tokenizer, recipe: Recipe, say: Say
) -> Examples:
    weighted = ((Aligned(*pair, []), 1.0) for pair in pairs)
    return _encoded(weighted, tokenizer, recipe.data.max_tokens, say)


def aligned_pairs(pairs: list[Pair]) -> list[tuple[Aligned, Words]]:
    """Each pair with its links, and its Korean morphemes."""
    korean = list(korean_words(pair.source for pair in pairs))
    english = [english_words(pair.target) for pair in pairs]
    links = align([words.keys for words in korean], [words.keys for words in english])
    return list(zip(map(aligned, korean, english, links), korean, strict=True))


def varied(
    pairs: list[tuple[Aligned, Words]], weights: list[float], data: Data, random: Random
) -> Iterator[Weighted]:
    """Each pair shares its weight with changed forms of itself: more, the more it is seen."""
    seen = (pair for pair, w in zip(pairs, weights, strict=True) for _ in range(math.ceil(w)))
    lexicon, previous = Lexicon(seen, random), Aligned("", "", [])
    for (pair, words), weight in zip(pairs, weights, strict=True):
        if (hidden := with_variables_hidden(pair)) != pair:
            yield hidden, weight
            continue
        if re.fullmatch(r"[가-힣]+[.!]", pair.source):  # typed bare, it would lose to a dictionary
            yield replace(pair, source=pair.source[:-1], links=[]), weight
        draws = math.ceil(DRAWS * weight)
        unchanged = 0
        for _ in range(draws):
            draw, form = random.random(), pair
            if draw < data.variant_share / 2:
                form = variant(pair, words, previous, random)
            elif draw > 1 - data.swap_share and len(words.keys) > 3:
                form = lexicon.swapped(pair, words)
            if form == pair:
                unchanged += 1
            else:
                yield form, weight / draws
        if unchanged:
            yield pair, weight * unchanged / draws
        if random.random() < data.swap_share * INVENTED_NAMES:
            yield Aligned(*lexicon.lone_name(), []), 0.25
        previous = pair


def _encoded(pairs: Iterable[Weighted], tokenizer: Tokenizer, limit: int, say: Say) -> Examples:
    def fitting() -> Iterator[Example]:
        skipped = 0
        for pair, weight in pairs:
            source = tokenizer.encode_source(pair.source)
            target = tokenizer.encode_target(target_text(tokenizer.kind, pair.target))
            if max(len(source.ids), len(target.ids)) > limit:
                skipped += 1
            else:
                yield Example(source.ids, target.ids, token_links(pair, source, target), weight)
        if skipped:
            say(f"skipped {skipped}: over {limit} tokens")

    return Examples.of(fitting())


def token_links(pair: Aligned, source: Tokenized, target: Tokenized) -> list[tuple[int, int]]:
    """For each target token, the range of source tokens that overlap its word's link."""
    by_character = {}
    for (start, end), word in pair.links:
        tokens = [i for i, (left, right) in enumerate(source.spans) if left < end and start < right]
        if tokens:
            by_character.update(dict.fromkeys(range(*word), (tokens[0], tokens[-1] + 1)))
    return [
        NO_LINK if span == NOWHERE else by_character.get(span[0], NO_LINK) for span in target.spans
    ]
