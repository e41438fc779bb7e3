import json
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.support import serving

DOCUMENT = " ".join(f"학생 {n}명이 오늘 아침에 도서관에서 책을 읽었다." for n in range(3000))


def metric(server, name):
    return float(
        re.search(rf"^{re.escape(name)} (.*)", server.get("/metrics").text, re.MULTILINE)[1]
    )


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def raw_post(server, headers, body=b""):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        head = "POST /translate HTTP/1.1\r\nHost: x\r\nContent-Type: application/json"
        connection.sendall(f"{head}\r\n{headers}\r\n\r\n".encode() + body)
        yield connection


def test_parallel_requests_share_batches_and_each_gets_its_own_answer(server):
    before = metric(server, "omgim_batch_size_count")
    with ThreadPoolExecutor(50) as clients:
        replies = clients.map(lambda n: server.translate(f"사과가 {n}개 있어요."), range(100, 150))
    assert [re.findall(r"\d+", r["translation"])[0] for r in replies] == list(
        map(str, range(100, 150))
    )
    assert metric(server, "omgim_batch_size_count") - before < 50
    assert metric(server, 'omgim_requests_total{route="/translate",status="200"}') >= 50


def test_a_document_fills_only_its_own_queue_and_is_dropped_when_its_client_leaves(tmp_path):
    body = json.dumps({"text": DOCUMENT}).encode()
    with serving(tmp_path, max_queued_characters=1000) as server:
        with raw_post(server, f"Content-Length: {len(body)}", body):
            until(lambda: metric(server, "omgim_queue_depth") > 0)
            refused = server.post("/translate", json={"text": DOCUMENT[:500]})
            assert (refused.status_code, refused.headers["retry-after"]) == (503, "2")
            assert server.translate("감사합니다.")["translation"].startswith("Thank")
            assert server.get("/health").status_code == 200
        until(lambda: server.post("/translate", json={"text": DOCUMENT[:500]}).status_code == 200)
        until(lambda: metric(server, "omgim_queue_depth") == 0)
        assert metric(server, "omgim_batch_size_sum") < 1500

        # SIGTERM finishes what was accepted.
        with ThreadPoolExecutor() as client:
            accepted = client.submit(server.translate, DOCUMENT[:8000])
            until(lambda: metric(server, "omgim_queue_depth") > 0)
            server.process.terminate()
        assert accepted.result()["sentences"][-1]["end"] > 7990
    assert "Traceback" not in server.log.read_text()


def test_an_oversized_body_is_refused_before_it_is_sent(server):
    with raw_post(server, "Content-Length: 50000000") as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    assert server.post("/translate", content=(b" " * 100_000 for _ in range(60))).status_code == 413


def test_no_text_reaches_the_log(server):
    server.get("/attention", params={"text": "비밀 secret"})
    server.post("/translate", json={"text": "비밀 secret", "secret": 1})
    server.get("/secret")
    server.get("/attention?text=secret", headers={"Connection": "Upgrade", "Upgrade": "websocket"})
    server.post(
        "/translate/file",
        content="secret",
        headers={"Content-Type": "multipart/form-data; boundary=a"},
    )
    server.get("/models")
    until(lambda: "GET /models 200" in server.log.read_text().splitlines()[-1])
    log = server.log.read_text()
    assert "GET /attention 200" in log
    assert not re.search("secret|비밀|%EB", log)


def test_cors_is_off_unless_configured(server, guarded):
    origin = {"Origin": "https://site.example", "Access-Control-Request-Method": "POST"}
    assert "access-control-allow-origin" not in server.get("/health", headers=origin).headers
    preflight = guarded.options("/translate", headers=origin)
    assert preflight.headers["access-control-allow-origin"] == "https://site.example"


@pytest.mark.parametrize(
    "path", ["/translate", "/translate/batch", "/translate/stream", "/translate/file"]
)
@pytest.mark.parametrize(
    "authorization", ["", "Bearer", "Bearer firs", "Basic first", "Bearer first,second"]
)
def test_a_missing_or_wrong_key_is_a_401(guarded, path, authorization):
    assert guarded.post(path, headers={"Authorization": authorization}).status_code == 401


def test_any_key_opens_the_api_and_the_page_needs_none(guarded):
    for path in ("/models", "/metrics", "/attention?text=a"):
        assert guarded.get(path).status_code == 401
        assert guarded.get(path, headers={"Authorization": "bearer second"}).status_code == 200
    for path in ("/", "/health", "/static/main.js", "/docs"):
        assert guarded.get(path).status_code == 200
