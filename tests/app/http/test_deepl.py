import io

import deepl
import pytest


@pytest.fixture
def client(guarded):
    return deepl.DeepLClient("second", server_url=f"{guarded.url}/deepl/")


def test_the_real_client(client, server):
    results = client.translate_text(
        ["감사합니다.", "우산"], target_lang="EN-US", formality="prefer_less", context="글"
    )
    assert [(r.text, r.detected_source_lang, r.billed_characters) for r in results] == [
        (server.translate(text)["translation"], "KO", len(text)) for text in ("감사합니다.", "우산")
    ]
    html = client.translate_text(
        "<p>감사합니다.</p>", source_lang="ko", target_lang="en-gb", tag_handling="html"
    )
    assert html.text == f"<p>{results[0].text}</p>"
    assert [language.code for language in client.get_source_languages()] == ["KO"]
    assert [language.code for language in client.get_target_languages()] == ["EN-US", "EN-GB"]
    assert not client.get_usage().any_limit_reached


def test_nonewlines_reads_a_sentence_across_lines(client, server):
    result = client.translate_text(
        "나는 어제\n책을 읽었다.", target_lang="EN-US", split_sentences="nonewlines"
    )
    assert result.text == server.translate("나는 어제 책을 읽었다.")["translation"]


def test_a_form_repeats_its_text(server):
    reply = server.post(
        "/deepl/v2/translate", data={"text": ["감사합니다.", "😀"], "target_lang": "en"}
    ).json()
    assert [result["text"][:5] for result in reply["translations"]] == ["Thank", "😀"]


def test_a_wrong_key_is_refused(guarded):
    with pytest.raises(deepl.AuthorizationException):
        deepl.DeepLClient("wrong", server_url=f"{guarded.url}/deepl/").get_usage()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target_lang": "DE"}, "target_lang DE"),
        ({"source_lang": "JA"}, "source_lang JA"),
        ({"formality": "more"}, "formality"),
        ({"tag_handling": "xml"}, "tag_handling"),
        ({"tag_handling": "html", "ignore_tags": ["x"]}, "ignore_tags"),
        ({"source_lang": "KO", "glossary": "id"}, "glossaries"),
        ({"text": "가" * 100_001}, "limit of 100,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_honoured_is_refused_not_ignored(client, options, cause):
    with pytest.raises(deepl.DeepLException, match=cause):
        client.translate_text(**{"text": "안녕", "target_lang": "EN-US"} | options)


def test_stored_glossaries_and_documents_get_a_clear_error(client):
    for call in (
        client.list_glossaries,
        client.list_multilingual_glossaries,
        client.get_glossary_languages,
    ):
        with pytest.raises(deepl.DeepLException, match="stores no glossaries"):
            call()
    with pytest.raises(deepl.DeepLException, match="stores no documents"):
        client.translate_document_upload(io.BytesIO(b"a"), target_lang="EN-US", filename="a.txt")
