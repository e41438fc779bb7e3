"""Writing a draft into its document: placeholders filled in, marks placed, the rest escaped."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from app.text.attention import pooled
from app.text.draft import Draft
from app.text.marks import CERTAIN, placed
from app.text.masking import Masked
from app.text.passage import Mark
from app.text.protect import Protected
from model_store.engines.base import Matrix
from model_store.tokenizers.base import Span, Tokenized

Copy = Callable[[int, int], str]  # a stretch of the document, with any attributes translated


@dataclass(frozen=True)
class Rendered:
    """Per character of the draft, and once more for its end: the marks before it, and its text."""

    marks: list[str]
    cells: list[str]

    @property
    def text(self) -> str:
        return "".join(map(str.__add__, self.marks, self.cells))

    def located(self, spans: Sequence[Span]) -> list[Span]:
        """Where these spans of the draft are in `text`."""
        ends = list(
            accumulate(len(a) + len(b) for a, b in zip(self.marks, self.cells, strict=True))
        )
        return [(ends[start] - len(self.cells[start]), ends[end - 1]) for start, end in spans]


def render(
    draft: Draft, masked: Masked, source: Tokenized, marks: Sequence[Mark], copy: Copy
) -> Rendered:
    passage = masked.sentence.passage

    def filled(span: Protected) -> str:
        if span.english is not None and span.english != passage.original(span.start, span.end):
            return passage.escape(span.english)
        return "".join(copy(*stretch) for stretch in passage.stretches(span.start, span.end))

    def share(words: Sequence[Span], korean: Span) -> Matrix:
        assert draft.weights is not None
        sentence = masked.sentence
        thirds = [(sentence.start, korean[0]), korean, (korean[1], sentence.end)]
        tokens = [masked.in_passage(span) for span in source.spans]
        shares = pooled(draft.weights, (draft.spans, words), (tokens, thirds))[:, 1]
        for row, (start, _) in enumerate(words):  # where a placeholder came from is known
            if span := masked.hidden.get(draft.text[start]):
                shares[row] = (
                    CERTAIN if span.start < korean[1] and korean[0] < span.end else -CERTAIN
                )
        return shares

    cells = [
        filled(masked.hidden[c]) if c in masked.hidden else passage.escape(c) for c in draft.text
    ]
    before = defaultdict[int, str](str)
    for place, mark in placed(marks, masked.sentence, draft.text, share) if marks else ():
        if mark.kind == "break":
            cells[place] = copy(*mark.span)
        else:
            before[place] += copy(*mark.span)
    return Rendered([before.get(place, "") for place in range(len(cells) + 1)], [*cells, ""])
