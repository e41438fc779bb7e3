"""The translator that the command line and all three HTTP APIs call."""

from collections.abc import Callable, Sequence

from app.batcher import Batcher
from app.documents.formats import Format
from app.job import Job
from app.schemas import Options
from model_store.catalog import UnknownModelError
from model_store.errors import OmgimError
from model_store.model import Model

SHORT = 400  # characters: up to here, a request has its own queue, apart from documents


class Translator:
    def __init__(
        self,
        models: Sequence[Model],
        default: str,
        on_batch: Callable[[int], None] = lambda _: None,
    ) -> None:
        self.models, self.default = {model.name: model for model in models}, default
        self.batchers = {
            (model.name, short): Batcher(model.engine, on_batch)
            for model in models
            for short in (True, False)
        }

    def job(self, texts: Sequence[str], options: Options, format_: Format | None = None) -> Job:
        """Check a request. `format_` is a file's, and takes the place of the option."""
        name = self.default if options.model is None else options.model
        if name not in self.models:
            raise UnknownModelError(list(self.models))
        _check(self.models[name], options, is_file=format_ is not None)
        short = sum(map(len, texts)) <= SHORT
        model, batcher = self.models[name], self.batchers[name, short]
        return Job(texts, options, format_ or options.format, model, batcher, short)

    async def warm_up(self) -> None:
        for name, model in self.models.items():
            text = "16+75" if model.tokenizer.kind == "sums" else "언어가 좋습니다."
            await self.job([text], Options(model=name)).run()


def _check(model: Model, options: Options, is_file: bool) -> None:
    if not model.takes_placeholders and (is_file or options.format != "text" or options.glossary):
        raise OmgimError(f"{model.name} takes plain text only: no HTML, glossary or file")
    layers, heads = model.config.attention_shape
    if options.decoding == "attention" and not layers:
        raise OmgimError(f"{model.name} has no attention")
    for name, asked, count in (("layer", options.layer, layers), ("head", options.head, heads)):
        if asked is not None and asked >= count:
            known = f"{name}s 0 to {count - 1}" if count else "no attention"
            raise OmgimError(f"{model.name} has {known}, so no {name} {asked}")
