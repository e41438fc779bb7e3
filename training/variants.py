"""Variants of aligned pairs that teach what the corpus lacks: placeholders, copying and typos."""

import re
from random import Random

from model_store.placeholders import PLACEHOLDERS
from training.aligned import Aligned, Phrase, edited, phrases
from training.words import Words

VARIABLE = re.compile(r"\{\w+\}")


def variant(pair: Aligned, words: Words, previous: Aligned, random: Random) -> Aligned:
    """One changed form of a pair, or the pair itself if the change drawn does not apply."""
    if len(words.keys) <= 3:
        return carelessly_typed(pair, words, random)
    draw = random.random()
    if draw < 0.5:
        return with_placeholders(pair, _some(list(phrases(pair, words)), random), random)
    if draw < 0.62:
        return with_english(pair, _some(list(phrases(pair, words)), random))
    if draw < 0.66 and pair.source.endswith(".") and previous.source.endswith("."):
        return joined(previous, pair)
    return carelessly_typed(pair, words, random)


def with_placeholders(pair: Aligned, chosen: list[Phrase], random: Random) -> Aligned:
    """Serving numbers placeholders from the first; starting elsewhere trains the later ones."""
    first = 0 if random.random() < 0.5 else random.randrange(len(PLACEHOLDERS))
    marks = list(zip(chosen, (PLACEHOLDERS * 2)[first : first + len(PLACEHOLDERS)], strict=False))
    return edited(pair, [(p.source, m) for p, m in marks], [(p.target, m) for p, m in marks])


def with_variables_hidden(pair: Aligned) -> Aligned:
    """Template variables such as `{name}` as placeholders, which is how serving shows them."""
    left, right = (list(VARIABLE.finditer(text)) for text in (pair.source, pair.target))
    marks = dict(zip((match[0] for match in left), PLACEHOLDERS, strict=False))
    if len(marks) != len(left) or sorted(marks) != sorted(match[0] for match in right):
        return pair
    places = {match[0]: match.span() for match in left}
    links = [
        (source, target)
        for source, target in pair.links
        if not any(match.start() <= target[0] < match.end() for match in right)
    ]
    links = sorted([*links, *((places[m[0]], m.span()) for m in right)], key=lambda link: link[1])
    edits = ([(match.span(), marks[match[0]]) for match in side] for side in (left, right))
    return edited(Aligned(pair.source, pair.target, links), *edits)


def with_english(pair: Aligned, chosen: list[Phrase]) -> Aligned:
    """Latin-script words in a Korean sentence, to be copied."""
    return edited(pair, [(p.source, pair.target[slice(*p.target)]) for p in chosen], [])


def carelessly_typed(pair: Aligned, words: Words, random: Random) -> Aligned:
    """No final punctuation, and perhaps spaces lost or strayed between morphemes."""
    edits = [(m.span(), "") for m in re.finditer(r"(?<=[가-힣])[.?!]$", pair.source)]
    if random.random() < 0.6:
        lost = random.choice([0.2, 0.5, 1.0])
        spaces = re.finditer(r"(?<=[가-힣]) (?=[가-힣])", pair.source)
        edits += [(m.span(), "") for m in spaces if random.random() < lost]
        for start in dict.fromkeys(words.spans[1:, 0].tolist()):
            if random.random() < 0.04 and pair.source[start - 1 : start + 1].isalpha():
                edits.append(((start, start), " "))
    return edited(pair, edits, [])


def joined(first: Aligned, second: Aligned) -> Aligned:
    moved = edited(second, [((0, 0), first.source + " ")], [((0, 0), first.target + " ")])
    return Aligned(moved.source, moved.target, first.links + moved.links)


def _some(candidates: list[Phrase], random: Random) -> list[Phrase]:
    chosen = [p for p in candidates if random.random() < (0.7 if p.rare else 0.25)]
    return chosen or random.sample(candidates, min(1, len(candidates)))
