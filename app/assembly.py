"""Putting a document back together, one translated sentence at a time."""

from bisect import bisect_left, insort

from app.schemas import Attention, Options, SentenceResult
from app.solving import Solved
from app.text.attention import pooled, units
from app.text.marks import marks_of
from app.text.render import Rendered, render
from app.text.sentences import Sentence

Edit = tuple[int, int, str]


class Assembly:
    """The document with each sentence replaced. All between them stays as it was sent."""

    def __init__(self, document: str) -> None:
        self.document = document
        self.edits: list[Edit] = []  # by start; an attribute's lies inside its sentence's
        self.previous: Sentence | None = None

    def add(self, solved: Solved, options: Options, korean: bool) -> SentenceResult:
        sentence = solved.masked.sentence
        marks = marks_of(sentence)
        start, end = sentence.passage.span(sentence.start, sentence.end)
        if marks:
            start, end = min(start, marks[0].span[0]), max(end, marks[-1].span[1])
        best, *others = (
            render(draft, solved.masked, solved.source, marks, self.text) for draft in solved.drafts
        )
        translation = best.text
        distinct = dict.fromkeys([translation, "", *(other.text for other in others)])
        insort(self.edits, (start, end, self._space_before(sentence) + translation))
        return SentenceResult(
            source=self.document[start:end],
            start=start,
            end=end,
            translation=translation,
            confidence=solved.confidence,
            alternatives=[text for text in distinct if text][1:][: options.alternatives],
            attention=_attention(solved, best, start, options, korean),
        )

    def text(self, start: int = 0, end: int | None = None) -> str:
        end = len(self.document) if end is None else end
        parts = []
        first, last = bisect_left(self.edits, (start,)), bisect_left(self.edits, (end,))
        for left, right, english in self.edits[first:last]:
            if start <= left and right <= end:
                parts += [self.document[start:left], english]
                start = right
        return "".join([*parts, self.document[start:end]])

    def _space_before(self, sentence: Sentence) -> str:
        """Korean may run on with no space after a full stop; English may not."""
        previous, self.previous = self.previous, sentence
        touching = (
            previous and previous.passage is sentence.passage and previous.end == sentence.start
        )
        return sentence.passage.escape(" ") if touching else ""


def _attention(
    solved: Solved, rendered: Rendered, origin: int, options: Options, korean: bool
) -> Attention | None:
    if solved.shown is None:
        return None
    masked, draft, passage = solved.masked, solved.drafts[0], solved.masked.sentence.passage
    columns = units(masked.text, solved.source.spans, options.level, korean)
    rows = units(draft.text, draft.spans, options.level, korean=False) if columns else []
    weights = pooled(solved.shown, (draft.spans, rows), (solved.source.spans, columns))
    in_passage = [masked.in_passage(span) for span in columns]
    in_document = [passage.span(*span) for span in in_passage]
    return Attention(
        source_tokens=[passage.original(*span) for span in in_passage],
        target_tokens=["".join(rendered.cells[start:end]) for start, end in rows],
        source_spans=[(start - origin, end - origin) for start, end in in_document],
        target_spans=rendered.located(rows),
        weights=weights.astype(float).round(8).tolist(),
    )
