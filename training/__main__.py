"""The `omgim-train` command, which `torchrun -m training` starts too."""

import sys

from model_store.errors import OmgimError


def main() -> None:
    try:
        from training.cli import app
    except ModuleNotFoundError as error:
        sys.exit(f"error: training needs {error.name}; install omgim with its extra, [train]")
    try:
        app()
    except (OmgimError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
