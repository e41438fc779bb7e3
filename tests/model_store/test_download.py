"""`omgim models pull` through the real hub client, against a server of our own."""

import hashlib
import json
import os
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tests.support import command, free_port, serving

COMMIT = "0123456789abcdef0123456789abcdef01234567"


@contextmanager
def hub(folder, cut=None):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            path = folder / self.path.rpartition("/")[2]
            found = self.path.startswith("/Helsinki-NLP/opus-mt-ko-en/resolve/") and path.is_file()
            self.content = path.read_bytes() if found else b""
            self.send_response(200 if found else 404)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(self.content).hexdigest())
            self.send_header("Content-Length", str(len(self.content)))
            if not found:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.end_headers()

        def do_GET(self):
            if cut and self.path.endswith(cut) and "Range" in self.headers:
                return self.send_error(404)
            self.do_HEAD()
            return self.wfile.write(
                self.content[:1000] if self.path.endswith(cut or "?") else self.content
            )

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


@pytest.fixture
def pull(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))

    def run(port):
        hub_ = {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HOME": str(tmp_path / "hub")}
        return command("omgim", "models", "pull", "opus-mt-ko-en", env=os.environ | hub_, text=True)

    return run


def test_a_pulled_model_is_served_but_is_the_default_only_when_asked(pull, marian_folder, tmp_path):
    with hub(marian_folder) as port:
        result = pull(port)
    assert result.returncode == 0, result.stderr
    manifest = json.loads((tmp_path / "data/omgim/models/opus-mt-ko-en/manifest.json").read_text())
    assert manifest["origin"] == {"source": "Helsinki-NLP/opus-mt-ko-en", "revision": COMMIT}
    assert manifest["license"] == "apache-2.0"
    listed = command("omgim", "models", "list", text=True).stdout
    assert "* ko-en " in listed
    assert "  opus-mt-ko-en " in listed
    with serving(tmp_path, "--model", "opus-mt-ko-en") as server:
        reply = server.get("/attention", params={"text": "학생이 책을 판다."}).json()
    assert (reply["model"], reply["translation"]) == ("opus-mt-ko-en", "The student sells books.")
    assert reply["sentences"][0]["attention"]["source_tokens"] == ["학생이", "책을", "판다."]


def test_no_network_or_a_broken_download_leaves_nothing(pull, marian_folder, tmp_path):
    with hub(marian_folder, cut="model.safetensors") as port:
        results = [pull(port), pull(free_port())]
    for result in results:
        assert result.returncode == 1
        assert "download of Helsinki-NLP/opus-mt-ko-en failed" in result.stderr
        assert "Traceback" not in result.stderr
    assert not list((tmp_path / "data/omgim/models").iterdir())
