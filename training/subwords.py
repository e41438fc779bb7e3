"""Choosing subword vocabularies for a corpus."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import tokenizers

from model_store.tokenizers.subword import BYTES, SubwordTokenizer, unigram

Pieces = Mapping[str, float]  # each with its log probability
ALPHABET = ["▁", *string.ascii_letters, *string.digits, *string.punctuation]
HANGUL = re.compile("[가-힣\u1100-\u11ff]")


def subword_tokenizer(
    sources: Sequence[str], targets: Sequence[str], size: int, pretrained: Pieces | None
) -> SubwordTokenizer:
    """About `size` target pieces. The source has them too, so copying is token for token.

    Pruning the pieces themselves, not the ids, makes a rare word split into smaller pieces.
    """
    pieces = pretrained or _learned([*sources, *targets], 2 * size)
    target = _commonest(pieces, targets, size)
    korean = {piece: score for piece, score in pieces.items() if HANGUL.search(piece)}
    kept = {**target, **korean}
    return SubwordTokenizer.of(kept | _commonest(pieces, sources, len(korean) + size // 8), target)


def _commonest(pieces: Pieces, texts: Iterable[str], size: int) -> dict[str, float]:
    words = Counter(word for text in texts for word in text.split())
    tokenizer = unigram(pieces)
    counts: Counter[str] = Counter()
    for word, count in words.items():
        for piece in tokenizer.encode(word).tokens:
            counts[piece] += count
    ranked = [piece for piece, _ in counts.most_common() if piece in pieces and piece not in BYTES]
    floor = min(pieces.values())
    return {piece: pieces.get(piece, floor) for piece in [*ALPHABET, *ranked[:size]]}


def _learned(texts: Sequence[str], size: int) -> dict[str, float]:
    """Byte-pair pieces with equal scores, so a word is cut into as few as can be."""
    learner, ours = tokenizers.Tokenizer(tokenizers.models.BPE()), unigram({})
    learner.normalizer, learner.pre_tokenizer = ours.normalizer, ours.pre_tokenizer
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=size, show_progress=False)
    learner.train_from_iterator(texts, trainer)
    return dict.fromkeys(sorted(learner.get_vocab()), -1.0)
