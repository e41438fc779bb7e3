"""Pairs of text to examples: token ids, alignment links and weights."""

from collections.abc import Iterable, Iterator
from random import Random

from model_store.files.pairs import Pair
from model_store.tokenizers.base import NOWHERE, Tokenized, Tokenizer
from training.alignment import align
from training.augment import Aligned, aligned, variant
from training.corpus import Corpus, Say
from training.examples import NO_LINK, Example, Examples
from training.recipe import Recipe
from training.vocabulary import target_text
from training.words import english_words, korean_words

Weighted = tuple[Aligned, float]


def training_examples(corpus: Corpus, tokenizer: Tokenizer, recipe: Recipe, say: Say) -> Examples:
    if recipe.training.alignment_weight or recipe.data.variant_share:
        say("Aligning words")
        pairs = _aligned_with_variants(corpus, recipe.data.variant_share, Random(recipe.seed))
    else:
        pairs = zip((Aligned(*pair, []) for pair in corpus.pairs), corpus.weights, strict=True)
    return _encoded(pairs, tokenizer, recipe.data.max_tokens, say)


def held_out_examples(
    pairs: list[Pair], tokenizer: Tokenizer, recipe: Recipe, say: Say
) -> Examples:
    weighted = ((Aligned(*pair, []), 1.0) for pair in pairs)
    return _encoded(weighted, tokenizer, recipe.data.max_tokens, say)


def _aligned_with_variants(corpus: Corpus, share: float, random: Random) -> Iterator[Weighted]:
    """A `share` of the sentences get a variant, which takes half of their weight."""
    korean = list(korean_words(pair.source for pair in corpus.pairs))
    english = [english_words(pair.target) for pair in corpus.pairs]
    links = align([words.keys for words in korean], [words.keys for words in english])
    previous = Aligned("", "", [])
    for source, target, linked, weight in zip(korean, english, links, corpus.weights, strict=True):
        pair = aligned(source, target, linked)
        if len(source.keys) > 3 and random.random() < share:
            weight /= 2
            yield variant(pair, source, previous, random), weight
        yield pair, weight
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
