"""Getting a translation of one sentence that keeps all it must keep."""

import asyncio
import math
from dataclasses import dataclass, replace

from app.batcher import Batcher
from app.schemas import Options
from app.text.draft import Draft, mended
from app.text.loops import echoes, loops
from app.text.marks import marks_of
from app.text.masking import Masked
from app.text.names import is_spelt, missed_spelling
from app.text.protect import Protected
from app.text.sentences import Sentence
from model_store.engines.base import Hypothesis, Matrix, Search
from model_store.errors import OmgimError
from model_store.model import Model
from model_store.placeholders import PLACEHOLDERS
from model_store.tokenizers.base import Tokenized

LONE_WORD = 4  # characters
REPETITION_PENALTY = 1.5  # for a second try only: it costs a sound translation some accuracy


@dataclass(frozen=True)
class Solved:
    masked: Masked
    source: Tokenized
    drafts: list[Draft]  # the translation, then its alternatives
    confidence: float
    shown: Matrix | None  # the attention that was asked for, a row per span of the first draft


async def solve(sentence: Sentence, model: Model, batcher: Batcher, options: Options) -> Solved:
    """Show the model all it can read. Hide what it then gets wrong, and at last everything."""
    search, hide = _search(sentence, options), list[Protected]()
    while True:
        masked = Masked.of(sentence, hide)
        source = model.tokenizer.encode_source(masked.text)
        if len(source.ids) > model.config.positions:
            raise OmgimError(f"a line is over this model's {model.config.positions} tokens")
        hypotheses = await batcher.submit(source.ids, search)
        if not model.takes_placeholders:
            best, targets = hypotheses[0], (model.tokenizer.decode(h.ids) for h in hypotheses)
            drafts = [Draft(target.text, target.spans, best.attention) for target in targets]
            break
        (best, target), *others = _ranked(hypotheses, masked, model, bool(options.alternatives))
        missed = await _missed_names(sentence, target.text, model, batcher)
        protected = sorted([*sentence.protected, *missed], key=lambda span: span.start)
        sentence = replace(sentence, protected=protected, names=[])
        if not (failed := masked.failed(target.text)):
            if missed:
                continue
            if search.repetition_penalty == 1 and _wanders(target.text, masked.text):
                search = replace(search, repetition_penalty=REPETITION_PENALTY)
                continue
            if masked.lost(target.text) and not search.attention:
                search = replace(search, attention=True)  # which says where to put it back
                continue
            drafts = [mended(masked, source, t, h.attention) for h, t in [(best, target), *others]]
            if not (failed := masked.failed(drafts[0].text)):
                break
        hide = list(sentence.protected) if hide else failed
    shown = await _shown(model, options, source, best, drafts[0])
    return Solved(masked, source, drafts, round(math.exp(best.score), 4), shown)


def _search(sentence: Sentence, options: Options) -> Search:
    beam = 1 if options.decoding == "greedy" else options.beam_size
    if options.alternatives:
        beam = max(beam, options.alternatives + 2)  # one to spare, for two that read the same
    return Search(beam, beam, options.decoding == "attention" or bool(marks_of(sentence)))


def _ranked(
    hypotheses: list[Hypothesis], masked: Masked, model: Model, alternatives: bool
) -> list[tuple[Hypothesis, Tokenized]]:
    """The best of those with the fewest faults, then any others that lose nothing."""
    found = []
    for hypothesis in sorted(hypotheses, key=lambda hypothesis: _cost(hypothesis, masked.text)):
        target = model.tokenizer.decode(hypothesis.ids)
        found.append((masked.faults(target.text), hypothesis, target))
        if not alternatives and not found[-1][0]:
            break
    best, *others = (entry[1:] for entry in sorted(found, key=lambda entry: entry[0]))
    whole = [(h, t) for h, t in others if not masked.lost(t.text) and not masked.failed(t.text)]
    return [best, *whole] if alternatives else [best]


async def _missed_names(
    sentence: Sentence, english: str, model: Model, batcher: Batcher
) -> list[Protected]:
    """The names that were dropped or swapped. A model does better with a name on its own."""
    asked, missed = [], []
    for start, end in sentence.names:
        name = sentence.passage.text[start:end]
        source = model.tokenizer.encode_source(name)
        familiar = sum(left < right for left, right in source.spans) == 1  # as 미국 is
        if not familiar and not is_spelt(name, f"{english} {sentence.text}"):
            asked.append(((start, end), name, batcher.submit(source.ids, Search(4, 4))))
    answers = await asyncio.gather(*(answer for *_, answer in asked))
    for (span, name, _), hypotheses in zip(asked, answers, strict=True):
        alone = [model.tokenizer.decode(hypothesis.ids).text for hypothesis in hypotheses]
        if spelling := missed_spelling(name, alone, math.exp(hypotheses[0].score), english):
            missed.append(Protected(*span, "name", spelling))
    return missed[: len(PLACEHOLDERS) - len(sentence.protected)]


def _cost(hypothesis: Hypothesis, korean: str) -> float:
    """A mean log probability favours skipping a sentence's hard part, and padding a lone word."""
    if len(korean) <= LONE_WORD:
        return -hypothesis.score * (len(hypothesis.ids) + 1)
    return -hypothesis.score / math.sqrt(len(hypothesis.ids) + 5)


def _wanders(english: str, korean: str) -> bool:
    """Whether it still repeats itself once its loops are cut."""
    while echoes(english, korean):
        if not (loop := next(loops(english, korean), None)):
            return True
        english = english[: loop[0]] + english[loop[1] :]
    return False


async def _shown(
    model: Model, options: Options, source: Tokenized, best: Hypothesis, draft: Draft
) -> Matrix | None:
    if options.decoding != "attention" or draft.weights is None:
        return None
    last = model.config.attention_shape[0] - 1
    layer, head = last if options.layer is None else options.layer, options.head or 0
    if (layer, head) == (last, 0):
        return draft.weights
    shown = draft.weights.copy()
    shown[: len(best.ids)] = await asyncio.to_thread(
        model.attend, source.ids, best.ids, layer, head
    )
    return shown
