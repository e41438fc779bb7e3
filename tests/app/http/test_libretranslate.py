from urllib.error import HTTPError

import pytest
from libretranslatepy import LibreTranslateAPI

PATH = "/libretranslate/translate"
FIELDS = {"q": "감사합니다.", "source": "ko", "target": "en"}


def test_the_real_client(server, guarded):
    client = LibreTranslateAPI(f"{guarded.url}/libretranslate", "first")
    assert (
        client.translate("감사합니다.", "ko", "en")
        == server.translate("감사합니다.")["translation"]
    )
    assert client.detect("안녕하세요") == [{"confidence": 100.0, "language": "ko"}]
    assert client.detect("Hello") == [{"confidence": 0.0, "language": "en"}]
    assert client.languages()[0] == {"code": "ko", "name": "Korean", "targets": ["en"]}
    for key, status in ((None, 400), ("wrong", 403)):
        with pytest.raises(HTTPError) as refusal:
            LibreTranslateAPI(f"{guarded.url}/libretranslate", key).translate("안녕", "ko", "en")
        assert refusal.value.code == status


@pytest.mark.parametrize("way", ["json", "data", "params", "files"])
def test_fields_come_as_json_form_or_query(server, way):
    fields = FIELDS | {"source": "KO", "api_key": "unused"}
    fields = {name: (None, value) for name, value in fields.items()} if way == "files" else fields
    reply = server.post(PATH, **{way: fields}).json()
    assert reply == {"translatedText": server.translate("감사합니다.")["translation"]}


def test_lists_detection_alternatives_and_html(server):
    body = FIELDS | {"q": ["비가 온다. 춥다.", "😀"], "source": "auto", "alternatives": 2}
    reply = server.post(PATH, json=body).json()
    assert reply["translatedText"][1] == "😀"
    assert reply["detectedLanguage"] == [{"confidence": 100.0, "language": "ko"}] * 2
    assert len({reply["translatedText"][0], *reply["alternatives"][0]}) == 3
    assert reply["alternatives"][1] == []
    reply = server.post(
        PATH, json=FIELDS | {"q": "<p>감사합니다.</p>", "format": "html", "alternatives": 1}
    ).json()
    assert (reply["translatedText"][:8], reply["alternatives"]) == ("<p>Thank", [])


@pytest.mark.parametrize(
    "change",
    [
        {"q": ""},
        {"q": []},
        {"q": 5},
        {"q": "가" * 100_001},
        {"source": None},
        {"target": "de"},
        {"format": "xml"},
        {"alternatives": "many"},
        {"alternatives": 6},
    ],
    ids=lambda change: str(change)[:20],
)
def test_bad_input_is_a_400_in_its_own_shape(server, change):
    response = server.post(PATH, json=FIELDS | change)
    assert (response.status_code, type(response.json()["error"])) == (400, str)


def test_settings_tell_the_truth_about_keys_limits_and_files(server, guarded):
    settings = guarded.get("/libretranslate/frontend/settings").json()
    assert (settings["keyRequired"], settings["charLimit"], settings["filesTranslation"]) == (
        True,
        100_000,
        False,
    )
    assert "/translate/file" in server.post("/libretranslate/translate_file").json()["error"]
