"""Building each kind of tokenizer from a corpus."""

import json
import re
from collections import Counter
from collections.abc import Iterable

from torchtext.data.utils import get_tokenizer
from torchtext.vocab import Vocab

from model_store.files.pairs import Pair
from model_store.tokenizers.base import Tokenizer
from model_store.tokenizers.sums import SumTokenizer
from model_store.tokenizers.words import SPECIALS, MorphemeTokenizer, WordTokenizer
from training.pretrained import pieces_of
from training.recipe import Recipe
from training.subwords import subword_tokenizer

NOT_ENGLISH = re.compile(r"""[^a-zA-Z0-9 .,!?'"]""")
basic_english = get_tokenizer("basic_english")


def build_tokenizer(recipe: Recipe, pairs: list[Pair]) -> Tokenizer:
    data, sources = recipe.data, [pair.source for pair in pairs]
    targets = [target_text(data.tokenizer, pair.target) for pair in pairs]
    if data.tokenizer == "sums":
        return SumTokenizer.of(data.reverse)
    if data.tokenizer == "subwords":
        pieces = pieces_of(recipe.pretrained) if recipe.pretrained else None
        return subword_tokenizer(sources, targets, data.vocabulary, pieces)
    kind = MorphemeTokenizer if data.tokenizer == "morphemes" else WordTokenizer

    def listed(words: Iterable[str]) -> bytes:
        vocab = Vocab(Counter(words), data.vocabulary, data.min_count, specials=list(SPECIALS))
        return json.dumps(vocab.itos, ensure_ascii=False).encode()

    source = listed(word for text in sources for word, _ in kind.split_source(text))
    target = listed(word for text in targets for word in text.split())
    return kind({"source.json": source, "target.json": target})


def target_text(kind: str, english: str) -> str:
    """The English as that kind of tokenizer expects it. The LSTMs' is cleaned and split."""
    if kind != MorphemeTokenizer.kind:
        return english
    return " ".join(basic_english(NOT_ENGLISH.sub("", english)))
