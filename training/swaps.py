"""Pairs with other names, nouns and numbers put in, which a model cannot guess and has to read."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from random import Random
from statistics import mode
from typing import NamedTuple

from model_store.files.pairs import Pair
from model_store.romanization import (
    NAME_SYLLABLES,
    PLACE_SYLLABLES,
    SURNAMES,
    full_name,
    given_name,
    jamo,
    place_name,
    sounds_like,
)
from model_store.tokenizers.base import Span
from training.aligned import Aligned, edited, phrases
from training.words import Words

HANGUL = re.compile("[가-힣]+(?: [가-힣]+)*")
CAPITALISED = re.compile(r"[A-Z][a-z]+(?: [A-Z][a-z]+)*")
PERSON = re.compile(r"\b[A-Z][a-z]{0,5} [A-Z][a-z]{0,5}-[a-z]{1,6}\b")
SINGULAR = re.compile(r"(?!to |an? |the |be(?:ing)? )[a-z]+(?: [a-z]+)?(?<![^s]s)")
BEFORE_A_NOUN = re.compile(r"(?i)\b(?:(an?)|the|my|your|his|her|our|their|its|of|in|and|with) $")
NUMBER = re.compile(r"(?<![\d.,:])\d[\d.,]+\d(?![\d:]|[a-z])")
PLACE_KINDS = {"": "", "시": " City", "군": " County", "역": " Station", "동": "-dong", "구": "-gu"}
SHARE = 0.6  # of the phrases that could be swapped
TRIES = 30  # to draw a word that takes the same particles


class Swap(NamedTuple):
    source: Span
    target: Span
    new: Pair


class Lexicon:
    """What can be swapped in: the corpus's own dictionary entries and names, and invented names."""

    def __init__(self, entries: Iterable[tuple[Aligned, Words]], random: Random) -> None:
        self.random = random
        self.glosses: dict[str, list[str]] = defaultdict(list)
        self.entries: set[str] = set()
        names: dict[str, str] = {}
        for pair, words in entries:
            if not HANGUL.fullmatch(pair.source):
                continue
            self.entries.add(pair.source)
            if SINGULAR.fullmatch(pair.target) and all(k.endswith("/NNG") for k in words.keys):
                self.glosses[pair.source].append(pair.target)
            elif CAPITALISED.fullmatch(pair.target):
                parts = zip(pair.source.split(), pair.target.split(), strict=False)
                names.update(part for part in parts if sounds_like(*part))
        # The gloss given most often, or else first, is the main sense, and is drawn that often.
        # A lone syllable has too many senses to have one.
        senses = (Pair(word, mode(found)) for word, found in self.glosses.items() if len(word) > 1)
        self.nouns = [p for p in senses for gloss in self.glosses[p.source] if gloss == p.target]
        self.foreign_names = [Pair(*name) for name in names.items()]

    def swapped(self, pair: Aligned, words: Words) -> Aligned:
        found = *self._korean_names(pair), *self._phrases(pair, words), *self._numbers(pair)
        chosen = list(self._subject(pair))
        for swap in found:
            apart = all(
                _apart(swap.source, s.source) and _apart(swap.target, s.target) for s in chosen
            )
            if apart and _once(pair, swap) and self.random.random() < SHARE:
                chosen.append(swap)
        source = [(swap.source, swap.new.source) for swap in chosen]
        return edited(pair, source, [(swap.target, swap.new.target) for swap in chosen])

    def lone_name(self) -> Pair:
        """A person, a place, or a list, from which a model is apt to drop one."""
        draw = self.random.random()
        if draw < 0.15 and self.foreign_names:
            korean, english = zip(*self.random.choices(self.foreign_names, k=4), strict=True)
            return Pair(", ".join(korean), ", ".join(english))
        if draw < 0.4:
            return self._person()
        place, kind = self._place(), self.random.choice(["", "", *PLACE_KINDS])
        return Pair(place.source + kind, place.target + PLACE_KINDS[kind])

    def _person(self) -> Pair:
        surnames, given = list(SURNAMES), self._syllables()
        surname = surnames[int(len(surnames) * self.random.random() ** 2)]  # common ones first
        return Pair(surname + given, full_name(surname, given))

    def _place(self) -> Pair:
        name = "".join(self.random.sample(PLACE_SYLLABLES, 2))
        return self._place() if name in self.entries else Pair(name, place_name(name))

    def _syllables(self) -> str:
        return "".join(self.random.sample(NAME_SYLLABLES, 2))

    def _korean_names(self, pair: Aligned) -> Iterator[Swap]:
        """Found by sound, since the aligner knows little about a word that it has seen once."""
        for english in PERSON.finditer(pair.target):
            for korean in re.finditer(r"\b[가-힣]{3}", pair.source):
                if korean[0][0] in SURNAMES and sounds_like(korean[0], english[0], 0.65):
                    yield from self._fitted(pair, korean.span(), english.span(), self._person)
        places = {
            match[0]: match.span() for match in re.finditer(r"(?<= )[A-Z][a-z]{3,}\b", pair.target)
        }
        for korean in re.finditer(r"\b[가-힣]{2}", pair.source) if places else ():
            if place := places.get(place_name(korean[0])):
                yield from self._fitted(pair, korean.span(), place, self._place)

    def _phrases(self, pair: Aligned, words: Words) -> Iterator[Swap]:
        for source, target, is_name in phrases(pair, words):
            korean, english = pair.source[slice(*source)], pair.target[slice(*target)]
            if not HANGUL.fullmatch(korean):
                continue
            before = BEFORE_A_NOUN.search(pair.target, 0, target[0])
            if is_name and self.foreign_names and CAPITALISED.fullmatch(english):
                if sounds_like(korean, english):
                    draw = partial(self._foreign_name, len(english.split()))
                    yield from self._fitted(pair, source, target, draw)
            elif before and self.nouns and english in self.glosses.get(korean, ()):
                for swap in self._fitted(
                    pair, source, target, lambda: self.random.choice(self.nouns)
                ):
                    if not before[1] or (swap.new.target[0] in "aeiou") == (len(before[1]) == 2):
                        yield swap

    def _foreign_name(self, words: int) -> Pair:
        drawn = self.random.choices(self.foreign_names, k=words)
        return Pair(*map(" ".join, zip(*drawn, strict=True)))

    def _subject(self, pair: Aligned) -> Iterator[Swap]:
        """A name for an opening "he" or "she", in the forms that people are spoken of in."""
        korean, english = (
            re.match("그녀?는(?= )", pair.source),
            re.match("(?:He|She)(?= )", pair.target),
        )
        if korean and english:
            given = self._syllables()
            name, suffix = self.random.choice(
                [
                    (self._person(), self.random.choice(["", " 씨"])),
                    (Pair(given, given_name(given)), "이" * bool(_ending(given))),
                ]
            )
            topic = name.source + suffix + ("은" if _ending(name.source + suffix) else "는")
            yield Swap(korean.span(), english.span(), Pair(topic, name.target))

    def _numbers(self, pair: Aligned) -> Iterator[Swap]:
        """Zeros and the first digit stay, so that a year is still a year and a round sum round."""
        english = {match[0]: match.span() for match in NUMBER.finditer(pair.target)}
        for match in NUMBER.finditer(pair.source):
            if match[0] in english:
                new = re.sub("(?<=.)[1-9]", lambda _: self.random.choice("123456789"), match[0])
                yield Swap(match.span(), english[match[0]], Pair(new, new))

    def _fitted(
        self, pair: Aligned, source: Span, target: Span, draw: Callable[[], Pair]
    ) -> list[Swap]:
        """A swap that leaves the following particle right, if one turns up."""
        ending = _ending(pair.source[slice(*source)])
        fitting = (new for _ in range(TRIES) if _ending((new := draw()).source) == ending)
        return [Swap(source, target, new) for new in islice(fitting, 1)]


def _ending(hangul: str) -> int:
    """What a particle's form depends on: a last vowel (0), ㄹ, or another consonant."""
    return {"": 0, "l": 1}.get(jamo(hangul[-1])[2], 2)


def _apart(first: Span, second: Span) -> bool:
    return first[1] <= second[0] or second[1] <= first[0]


def _once(pair: Aligned, swap: Swap) -> bool:
    """A phrase that comes again would keep its old form there."""
    sides = (pair.source, swap.source), (pair.target, swap.target)
    return all(text.count(text[slice(*span)]) == 1 for text, span in sides)
