import json
from xml.etree import ElementTree

import pytest

from model_store.files.pairs import read_pairs
from tests.support import command, serving

SRT = "1\r\n00:00:01,000 --> 00:00:02,500\r\n감사합니다.\r\n"


def test_a_tiny_model_is_trained_exported_served_and_has_learned(tiny_run, tiny, tmp_path):
    pairs = next(read_pairs([tiny / "pairs.tsv"])).pairs  # ten of which it never saw
    with serving(tmp_path, "--models", tiny_run, model="tiny") as server:
        body = {"texts": [korean for korean, _ in pairs], "decoding": "attention"}
        results = server.post("/translate/batch", json=body).json()["results"]
    assert [result["translation"] for result in results] == [english for _, english in pairs]
    for result in results:  # "The student buys apples." from "학생이 사과를 산다."
        peaks = [row.index(max(row)) for row in result["sentences"][0]["attention"]["weights"]]
        assert peaks[1:] == [0, 2, 1]


def test_the_reply_has_the_documented_shape(server):
    reply = server.translate("언어가 좋습니다.")
    (sentence,) = reply.pop("sentences")
    assert reply == {"translation": sentence["translation"], "model": "ko-en"}
    assert "language" in sentence.pop("translation").lower()
    assert 0 < sentence.pop("confidence") <= 1
    assert sentence == {
        "source": "언어가 좋습니다.",
        "start": 0,
        "end": 9,
        "alternatives": [],
        "attention": None,
    }


def test_get_attention_is_the_same_reply_as_json_or_drawn(server):
    text = "`<b>&\x01`를 샀다. 비가 온다."
    reply = server.get("/attention", params={"text": text}).json()
    assert reply == server.translate(text, decoding="attention")
    assert reply["translation"] == server.translate(text)["translation"]
    drawn = server.get("/attention", params={"text": text, "format": "svg"})
    assert drawn.headers["content-type"] == "image/svg+xml"
    picture = ElementTree.fromstring(drawn.content)
    cells = sum(len(row) for s in reply["sentences"] for row in s["attention"]["weights"])
    assert len(picture.findall(".//{*}title")) == cells
    assert "`<b>&\ufffd`" in picture.itertext()


def test_batch_and_stream_agree_with_single_requests(server):
    texts = ["비가 온다. 길이 막힌다.", "", "plain", "우산"]
    batch = server.post("/translate/batch", json={"texts": texts}).json()["results"]
    assert [r["translation"] for r in batch] == [server.translate(t)["translation"] for t in texts]

    body = {"text": '<p>비가 온다. <a title="우산">책</a>을 읽었다.</p>' * 40, "format": "html"}
    with server.stream("POST", "/translate/stream", json=body) as response:
        lines = [json.loads(line) for line in response.iter_lines()]
    assert [line["start"] for line in lines] == sorted(line["start"] for line in lines)
    whole = server.translate(**body)["sentences"]
    assert [line["translation"] for line in lines] == [s["translation"] for s in whole]
    assert len(lines) == 120


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_a_file_comes_back_in_utf8_under_a_safe_name(server, encoding):
    files = {"file": ("자막 a;b.SRT", SRT.encode(encoding))}
    response = server.post("/translate/file", files=files, data={"glossary": '{"책": "book"}'})
    assert (
        response.content
        == SRT.replace("감사합니다.", server.translate("감사합니다.")["translation"]).encode()
    )
    assert response.headers["content-disposition"].endswith("''%EC%9E%90%EB%A7%89%20a%3Bb.en.SRT")


def test_the_teaching_models_are_listed_and_served(server):
    reply = server.get("/models").json()
    models = {model["name"]: model for model in reply["models"]}
    assert reply["default"] == "ko-en"
    assert {name: model["attention"] for name, model in models.items()} == {
        "ko-en": True,
        "ko-en-lstm": False,
        "ko-en-lstm-attention": True,
    }
    for name in ("ko-en-lstm", "ko-en-lstm-attention"):
        assert "drops" in models[name]["note"]
        for decoding in ("greedy", "beam"):
            assert (
                server.translate("언어가 좋습니다.", model=name, decoding=decoding)["translation"]
                == "I like languages."
            )
    (sentence,) = server.translate("언어가 좋습니다.", model=name, decoding="attention")[
        "sentences"
    ]
    assert sentence["attention"]["target_tokens"] == ["I", "like", "languages."]


@pytest.mark.parametrize("path", ["/translate", "/translate/stream"])
@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"model": "nothing"}, 404, "ko-en, ko-en-lstm"),
        ({"text": "가" * 100_001}, 413, "limit of 100,000"),
        ({"glossary": {f"가{n}": "a" for n in range(5001)}}, 413, "limit of 5,000"),
        ({"glossary": {"가": " "}}, 422, "empty side"),
        ({"alternatives": 10_000}, 422, "alternatives: Input should be less than or equal to 5"),
        ({"alternatives": 1, "decoding": "greedy"}, 422, "greedy"),
        ({"beam_size": 9}, 422, "beam_size"),
        ({"beamsize": 2}, 422, "beamsize"),
        ({"text": None}, 422, "text"),
        ({"text": "가\ud800"}, 422, "surrogate"),
        ({"layer": 3}, 422, "layers 0 to 2"),
        ({"model": "ko-en-lstm", "decoding": "attention"}, 422, "no attention"),
        ({"model": "ko-en-lstm", "format": "html"}, 422, "plain text only"),
        ({"model": "ko-en-lstm-attention", "glossary": {"가": "a"}}, 422, "plain text only"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_requests_name_their_cause(server, path, body, status, cause):
    content = json.dumps({"text": "안녕"} | body)
    response = server.post(path, content=content, headers={"Content-Type": "application/json"})
    assert response.status_code == status
    assert cause in response.json()["detail"]


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"url": "/translate/batch", "json": {"texts": [""] * 1001}}, 413, "limit of 1,000"),
        ({"url": "/translate", "data": {"text": "안녕"}}, 422, "application/json"),
        (
            {"url": "/translate/file", "files": {"file": ("a.txt", b" " * (5 * 2**20 + 1))}},
            413,
            "limit",
        ),
        ({"url": "/translate/file", "files": {"file": ("a.exe", b"MZ")}}, 422, ".exe"),
        (
            {
                "url": "/translate/file",
                "files": {"file": ("a.txt", b"")},
                "data": {"model": "ko-en-lstm"},
            },
            422,
            "plain",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_batches_and_files_name_their_cause(server, request_, status, cause):
    response = server.post(**request_)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)


def test_a_file_is_not_held_to_the_character_limit(server):
    text = "English. " * 20_000 + "\n감사합니다."
    assert "Thank" in server.post("/translate/file", files={"file": ("a.txt", text)}).text


def test_no_generated_request_gets_a_500(server, tmp_path):
    options = [
        "--checks=not_a_server_error",
        "--max-examples=30",
        "--seed=0",
        "--phases=examples,coverage,fuzzing",
    ]
    result = command(
        "schemathesis", "run", f"{server.url}/openapi.json", *options, cwd=tmp_path, text=True
    )
    assert result.returncode == 0, result.stdout
    assert "POST /translate/file 4" in server.log.read_text()
