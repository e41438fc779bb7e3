"""Scores through the server, and checks of faithfulness that no reference is needed for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import sacrebleu
import typer

from app.text.dates import MONTHS
from app.text.numbers import SCALES, value_of
from benchmarks.harness import Server, pairs_in, print_table, serving
from model_store.catalog import DEFAULT_MODEL, open_bundle
from model_store.engines.base import Search
from model_store.model import Model

CARDINALS = "zero one two three four five six seven eight nine ten eleven twelve"
ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth"
WORD_VALUES = {
    "once": 1,
    "single": 1,
    "twice": 2,
    "double": 2,
    "half": 2,
    "quarter": 4,
    "ii": 2,
} | {
    word: value
    for words in (CARDINALS, ORDINALS, f"- {MONTHS.lower()}")
    for value, word in enumerate(words.split())
}
DIGITS = r"\d+(?:,\d{3})*(?:\.\d+)?"


def main(
    files: list[Path],
    model: str = DEFAULT_MODEL,
    lowercase: bool = False,
    bare: Annotated[
        bool, typer.Option(help="Also score the engine with no text handling.")
    ] = False,
    save: Annotated[Path | None, typer.Option(help="A folder for the translations.")] = None,
) -> None:
    """Score files of pairs. A file's peers are scored too, from peers/NAME.*.txt beside it."""
    chrf, bleu = sacrebleu.CHRF(lowercase=lowercase), sacrebleu.BLEU(lowercase=lowercase)
    for path in files:
        sources, references = zip(*pairs_in(path), strict=True)
        with serving("--model", model) as server:
            results = translated(server, sources)
        outputs = [result["translation"] for result in results]
        systems = {model: outputs} | ({"the bare engine": _bare(model, sources)} if bare else {})
        for peer in sorted(path.parent.glob(f"peers/{path.stem}.*.txt")):
            systems[peer.suffixes[-2][1:]] = peer.read_text("utf-8").splitlines()
        scores = {
            name: [m.corpus_score(out, [references]) for m in (chrf, bleu)]
            for name, out in systems.items()
        }
        print_table(
            [f"{path.name}, {len(sources)} pairs", "chrF", "BLEU", "length ratio"],
            [
                (name, f"{c.score:.1f}", f"{b.score:.1f}", f"{b.ratio:.2f}")
                for name, (c, b) in scores.items()
            ],
        )

        confidences = [min((s["confidence"] for s in r["sentences"]), default=1) for r in results]
        ranked, fifth = (
            sorted(zip(confidences, outputs, references, strict=True)),
            len(outputs) // 5,
        )
        low, high = (
            chrf.corpus_score([o for _, o, _ in part], [[r for *_, r in part]]).score
            for part in (ranked[:fifth], ranked[-fifth:])
        )
        print(
            f"chrF of the fifth under confidence {ranked[fifth][0]:.2f}: {low:.1f}; top: {high:.1f}"
        )
        loops = sum(
            _repeats(o) and not _repeats(r) for o, r in zip(outputs, references, strict=True)
        )
        print(f"Outputs that repeat a phrase where the reference does not: {loops}")
        wanted = [Counter(_korean_values(source)) for source in sources]
        kept = sum(
            (w & Counter(_english_values(o))).total() for w, o in zip(wanted, outputs, strict=True)
        )
        print(
            f"Numbers with the right value: {kept} of {sum(w.total() for w in wanted)}\n",
            flush=True,
        )
        if save:
            (save / f"{path.stem}.txt").write_text("\n".join(outputs) + "\n", "utf-8")


def translated(server: Server, texts: Sequence[str], **options: Any) -> list[Any]:
    batches = (texts[start : start + 500] for start in range(0, len(texts), 500))
    return [
        r
        for batch in batches
        for r in server.post("/translate/batch", texts=batch, **options)["results"]
    ]


def _bare(name: str, texts: Sequence[str]) -> list[str]:
    model = Model(open_bundle(name), "cpu")
    sources = [model.tokenizer.encode_source(text).ids for text in texts]
    batches = (sources[start : start + 32] for start in range(0, len(sources), 32))
    found = (best for batch in batches for (best,) in model.engine.translate(batch, Search()))
    return [model.tokenizer.decode(best.ids).text for best in found]


def _repeats(english: str) -> bool:
    """Words that follow themselves, or four that come again anywhere."""
    words = " ".join(re.findall(r"[\w']+", english.lower()))
    return bool(re.search(r"\b(\S+(?: \S+){0,2}) \1\b|\b((?:\S+ ){3}\S+) (?:.* )?\2\b", words))


def _korean_values(text: str) -> Iterator[Decimal]:
    """Found more crudely than the server finds them, so that its misses show."""
    return map(
        value_of,
        re.findall(
            rf"(?:{DIGITS}[천백]?[만억] ?(?=\d+[천백만]|\d+,?\d{{3}}))?{DIGITS}[천백]?[만억]?", text
        ),
    )


def _english_values(text: str) -> Iterator[Decimal]:
    for digits, scale, word in re.findall(
        rf"({DIGITS})(?: ([mb]illion|trillion))?|([a-z]+)", text.lower()
    ):
        if digits:
            yield Decimal(digits.replace(",", "")) * SCALES.get(scale, 1)
        elif (value := WORD_VALUES.get(word, WORD_VALUES.get(word.removesuffix("s")))) is not None:
            yield Decimal(value)


if __name__ == "__main__":
    typer.run(main)
