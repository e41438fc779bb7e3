"""Where bundles are found: in the package, in the user's data folder, and where the user says."""

from pathlib import Path

from platformdirs import user_data_path

from model_store.bundle import MANIFEST, Bundle
from model_store.errors import OmgimError

BUNDLED = Path(__file__).parent / "models"
DEFAULT_MODEL = "ko-en"


class UnknownModelError(OmgimError):
    def __init__(self, known: list[str]) -> None:
        super().__init__(f"unknown model; the known ones are {', '.join(known)}")


def user_folder() -> Path:
    return user_data_path("omgim", appauthor=False) / "models"


def find_bundles(extra: Path | None = None) -> dict[str, Path]:
    """Bundle folders by name. The user's own take the place of bundled ones of the same name."""
    if extra and not extra.is_dir():
        raise OmgimError(f"the models folder {extra} does not exist")
    return _inside(BUNDLED) | _inside(user_folder()) | (_inside(extra) if extra else {})


def open_bundle(model: str, extra: Path | None = None) -> Bundle:
    """By name, or by the folder of a bundle or of the run that exported one."""
    known = find_bundles(extra)
    if model in known:
        return Bundle.open(known[model])
    found = list(_inside(Path(model)).values())
    if len(found) > 1:
        raise OmgimError(f"{model} holds several models: {', '.join(map(str, found))}")
    if not found:
        raise UnknownModelError(list(known))
    return Bundle.open(found[0])


def _inside(root: Path) -> dict[str, Path]:
    """A bundle, a folder of bundles (a run is one), or a folder of runs."""
    root, found = root.resolve(), dict[str, Path]()
    for pattern in (MANIFEST, f"[!.]*/{MANIFEST}", f"[!.]*/[!.]*/{MANIFEST}"):
        for manifest in sorted(root.glob(pattern)):
            if (
                other := found.setdefault(manifest.parent.name, manifest.parent)
            ) != manifest.parent:
                raise OmgimError(f"two models have the same name: {other} and {manifest.parent}")
    return found
