"""Showing what a toy has learned."""

from pathlib import Path

from model_store.bundle import Bundle
from model_store.engines.base import Search
from model_store.model import Model
from model_store.tokenizers.base import Tokenized
from training.plots import plot_attention
from training.reporting import say


def demonstrate(bundle: Bundle, text: str, folder: Path) -> str:
    """The greedy translation. A model with attention also leaves its heatmap in the folder."""
    model = Model(bundle, "cpu")
    source = model.tokenizer.encode_source(text)
    search = Search(beam_size=1, attention=model.config.attention_shape != (0, 0))
    ((best,),) = model.engine.translate([source.ids], search)
    target = model.tokenizer.decode(best.ids)
    if best.attention is not None:
        plot_attention(best.attention, _labels(source), _labels(target), folder / "attention.png")
        say(f"Drew {folder / 'attention.png'}")
    return target.text


def _labels(tokens: Tokenized) -> list[str]:
    return [
        tokens.text[start:end] or ("<eos>" if place else "<sos>")
        for place, (start, end) in enumerate(tokens.spans)
    ]
