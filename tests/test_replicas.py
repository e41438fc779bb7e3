"""deploy/nginx/nginx.conf in real nginx, before two real replicas."""

import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from tests.support import free_port, serving

CONFIG = Path(__file__).parents[1] / "deploy/nginx/nginx.conf"


@pytest.mark.skipif(not shutil.which("nginx"), reason="needs nginx on the PATH")
def test_killing_a_replica_loses_no_request_and_logs_no_text(server, tmp_path):
    port, log = free_port(), tmp_path / "nginx.log"
    with serving(tmp_path) as doomed, log.open("a") as output:
        config = CONFIG.read_text().replace("/tmp/", f"{tmp_path}/")
        for name, address in {
            "omgim-1:8000": server.port,
            "omgim-2:8000": doomed.port,
            "8080": port,
        }.items():
            config = config.replace(f" {name}", f" 127.0.0.1:{address}")
        (tmp_path / "nginx.conf").write_text(config)
        command = ["nginx", "-c", tmp_path / "nginx.conf", "-e", "stderr", "-g", "daemon off;"]
        nginx = subprocess.Popen(command, stdout=output, stderr=output)
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)

        def request(number):
            if number == 100:
                doomed.process.kill()
            text = {"text": f"secret 사과가 {number}개 있다."}
            return (
                client.get("/attention", params=text)
                if number % 2
                else client.post("/translate", json=text)
            )

        try:
            while not (tmp_path / "nginx.pid").exists() and nginx.poll() is None:
                time.sleep(0.05)
            with ThreadPoolExecutor(16) as clients:
                statuses = [response.status_code for response in clients.map(request, range(200))]
        finally:
            nginx.terminate()
            nginx.wait()
    assert statuses == [200] * 200
    assert f"replica=127.0.0.1:{doomed.port} status=200" in log.read_text()
    assert "status=502, 200" in log.read_text()
    assert not re.search("secret|text=", log.read_text())
