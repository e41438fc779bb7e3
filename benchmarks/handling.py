"""What the text handling costs beside the model, and how both grow with a document."""

import asyncio
import time
import tracemalloc
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import typer

from app.documents.formats import Format
from app.schemas import Options
from app.translator import Translator
from benchmarks.harness import SAMPLE, print_table, sentences_in
from model_store.catalog import DEFAULT_MODEL, open_bundle
from model_store.engines.base import Hypothesis, Ids, Search
from model_store.errors import OmgimError
from model_store.model import Model


class Replay:
    """An engine that works each answer out once, so that a second run times all the rest."""

    def __init__(self, model: Model) -> None:
        self.engine, self.answers = model.engine, dict[tuple[Ids, Search], list[Hypothesis]]()
        self.name, self.device = self.engine.name, self.engine.device
        self.lanes, self.batch_tokens = self.engine.lanes, self.engine.batch_tokens

    def translate(self, sources: Sequence[Ids], search: Search) -> list[list[Hypothesis]]:
        if new := [source for source in sources if (source, search) not in self.answers]:
            found = self.engine.translate(new, search)
            self.answers |= {(source, search): h for source, h in zip(new, found, strict=True)}
        return [self.answers[source, search] for source in sources]


def main(sentences: Path = SAMPLE) -> None:
    texts = sentences_in(sentences, 6000)
    model = Model(open_bundle(DEFAULT_MODEL), "cpu")
    model.engine = replay = Replay(model)

    def run(text: str, format_: Format) -> None:
        with suppress(OmgimError):
            asyncio.run(Translator([model], model.name).job([text], Options(), format_).run())

    def filled(template: str) -> Callable[[int], str]:
        return lambda size: "".join(
            template.format(*t.partition(" ")) for t in islice(cycle(texts), size)
        )[:size]

    def repeated(unit: str) -> Callable[[int], str]:
        return lambda size: f"가 {unit * (size // len(unit))} 나"

    cases: list[tuple[str, Format, Callable[[int], str]]] = [
        ("sentences on one line", "text", filled("{}{}{} ")),
        ("HTML with inline tags", "html", filled("<p><b>{}</b>{}{}</p>")),
        ("Markdown", "markdown", filled("- **{}**{}{}\n")),
        ("subtitles", "srt", filled("1\n00:00:01,000 --> 00:00:02,000\n{}{}{}\n\n")),
        *(
            (f"`{unit}` repeated", "text", repeated(unit))
            for unit in ("가", "ㅋ", "1", "a.", "{", "😀", "``")
        ),
        *(
            (f"`{unit}` repeated, HTML", "html", repeated(unit))
            for unit in ("<div>", "<b>", "<b></b>", "<a x=", "&")
        ),
        *(
            (f"`{unit}` repeated, Markdown", "markdown", repeated(unit))
            for unit in ("[", "*", "![a](")
        ),
    ]
    run(texts[0], "text")
    rows = []
    for name, format_, make in cases:
        measured = []
        for text in (make(10_000), make(100_000)):
            replay.answers.clear()
            whole, handling = (_cpu_seconds(run, text, format_) for _ in range(2))
            tracemalloc.start()
            run(text, format_)
            measured.append((whole, handling, tracemalloc.get_traced_memory()[1] / 1e6))
            tracemalloc.stop()
        (small, _, small_mb), (whole, handling, mb) = measured
        rows.append(
            (
                name,
                f"{small:.2f}",
                f"{whole:.2f}",
                f"{handling:.2f} ({handling / whole:.0%})",
                f"{small_mb:.1f}, {mb:.1f}",
            )
        )
    print_table(
        ["", "CPU s, 10,000 characters", "100,000", "of which handling", "peak MB in Python"], rows
    )


def _cpu_seconds(run: Callable[[str, Format], None], text: str, format_: Format) -> float:
    began = time.process_time()
    run(text, format_)
    return time.process_time() - began


if __name__ == "__main__":
    typer.run(main)
