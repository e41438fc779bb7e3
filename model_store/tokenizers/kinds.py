from collections.abc import Callable

from model_store.tokenizers.base import Files, Tokenizer
from model_store.tokenizers.marian import MarianTokenizer
from model_store.tokenizers.subword import SubwordTokenizer
from model_store.tokenizers.sums import SumTokenizer
from model_store.tokenizers.words import MorphemeTokenizer, WordTokenizer

TOKENIZERS: dict[str, Callable[[Files], Tokenizer]] = {
    SubwordTokenizer.kind: SubwordTokenizer,
    MarianTokenizer.kind: MarianTokenizer,
    MorphemeTokenizer.kind: MorphemeTokenizer,
    WordTokenizer.kind: WordTokenizer,
    SumTokenizer.kind: SumTokenizer,
}
