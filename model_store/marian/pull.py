"""Fetching a Marian model, converting it, checking it, and only then installing it."""

import json
import re
import tempfile
from contextlib import suppress
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub.errors import RemoteEntryNotFoundError

from model_store.bundle import Bundle
from model_store.catalog import BUNDLED, user_folder
from model_store.engines.base import Search
from model_store.errors import OmgimError
from model_store.marian.convert import convert
from model_store.marian.weights import WEIGHT_FILES, refuse_unless_marian
from model_store.model import Model

OWNER = "Helsinki-NLP"  # of a name without one
SMALL_FILES = (
    "source.spm",
    "target.spm",
    "vocab.json",
    "target_vocab.json",
    "tokenizer_config.json",
    "README.md",
)
# Wrong ids give fluent nonsense, so a translation has to say the right thing at least once.
KNOWN = {
    "저는 학생입니다.": "student",
    "감사합니다.": "thank",
    "언어가 좋습니다.": "language",
    "물 좀 주세요.": "water",
}


def pull(source: str, name: str | None = None, force: bool = False) -> tuple[Bundle, str]:
    """The installed bundle, and the check that it passed."""
    local = Path(source).is_dir()
    name = name or Path(source).resolve().name
    if not re.fullmatch(r"\w[\w.-]*", name) or (BUNDLED / name).exists():
        raise OmgimError(f"'{name}' cannot be the name of a new model; choose one with --name")
    destination = user_folder() / name
    if destination.exists() and not force:
        raise OmgimError(f"{destination} exists; add --force to replace it, or choose a --name")
    destination.parent.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".", dir=destination.parent) as staging:
            folder = Path(source) if local else Path(staging, "download")
            origin = {"source": folder.resolve().name} if local else _download(source, folder)
            bundle = convert(folder, Path(staging, "bundle"), origin)
            check = _check(Model(bundle, "cpu"))
            if destination.exists():
                destination.rename(Path(staging, "replaced"))
            bundle.folder.rename(destination)
    except OmgimError as error:
        raise OmgimError(f"cannot pull {source}: {error}") from error
    return Bundle(destination, bundle.manifest), check


def _download(source: str, folder: Path) -> dict[str, str | None]:
    repository = source if "/" in source else f"{OWNER}/{source}"

    def fetch(name: str) -> bool:
        with suppress(RemoteEntryNotFoundError):
            return bool(hub.hf_hub_download(repository, name, revision=revision, local_dir=folder))
        return False

    try:
        # Every file comes from one commit, even if the repository moves on meanwhile.
        revision = hub.get_hf_file_metadata(hub.hf_hub_url(repository, "config.json")).commit_hash
        fetch("config.json")
        refuse_unless_marian(json.loads((folder / "config.json").read_bytes()))
        for name in SMALL_FILES:
            fetch(name)
        any(map(fetch, WEIGHT_FILES))
    except OmgimError:
        raise
    except Exception as error:  # the client passes on whatever its HTTP library raises
        cause = " ".join(str(error.__cause__ or error).split()) or type(error).__name__
        raise OmgimError(
            f"it is no folder, and the download of {repository} failed: {cause}"
        ) from error
    return {"source": repository, "revision": revision}


def _check(model: Model) -> str:
    to_english = model.reads_korean and model.manifest.target_language == "en"
    known = KNOWN if to_english else {"1, 2, 3": ""}
    sources = [model.tokenizer.encode_source(text).ids for text in known]
    outputs = [
        model.tokenizer.decode(best.ids).text
        for (best,) in model.engine.translate(sources, Search())
    ]
    for (text, word), output in zip(known.items(), outputs, strict=True):
        if output and word in output.lower():
            return f"Checked: {text} -> {output}"
    got = f"'{next(iter(known))}' came out as '{outputs[0]}'"
    raise OmgimError(f"it failed its check ({got}); its vocabulary may be mismatched")
