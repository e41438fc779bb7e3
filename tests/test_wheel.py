import os
import subprocess
import sys
import zipfile
from pathlib import Path


def test_the_wheel_translates_on_its_own(tmp_path):
    root = Path(__file__).parents[1]
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, root],
        check=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        names = set(wheel.namelist())
    assert {
        "app/web/index.html",
        "training/recipes/lstm.toml",
        "training/sample/starter.tsv",
    } <= names
    script = "import app.cli, model_store; print(model_store.__file__, flush=True); app.cli.main()"
    result = subprocess.run(
        [sys.executable, "-c", script, "translate", "감사합니다."],
        cwd=tmp_path / "site",
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    assert result.stdout.startswith(f"{tmp_path}/site/model_store/__init__.py\nThank"), (
        result.stderr
    )
