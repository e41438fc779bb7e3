import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from app.documents.formats import open_file
from model_store.errors import OmgimError
from model_store.korean import HANGUL
from tests.support import translate

SRT = (
    "1\r\n00:00:01,000 --> 00:00:02,500\r\n{\\an8}<i>안녕하세요.</i>\r\n\r\n"
    "2\r\n00:00:03,000 --> 00:00:05,000\r\n어제 네가 빌려준\r\n책을 다 읽었어.\r\n\r\n"
    "3\r\n00:00:06,000 --> 00:00:07,000\r\n- 어디 가\r\n- 학교\r\n"
)
VTT = (
    "WEBVTT - 제목\n\nNOTE 메모\n두 줄\n\nSTYLE\n::cue { color: red }\n\n"
    "첫째\n00:01.000 --> 00:02.000 align:start\n<v 민수>안녕하세요.</v>\n\n"
    "00:03.000 --> 00:04.000\n<c.loud>책</c>을 읽었다.\n"
)
MARKDOWN = """---
title: 제목
---
# 안내 #

> 나는 어제 **책**을
> 읽었다.

- [ ] `pip 설치`를 실행하세요.
- [학교](https://a.kr/학교 "설명")에 갑니다. ![우산](그림.png)

```python
print("안녕")
```

    들여쓴 코드

| 이름 | 값 \\| 가격 |
|:--|--:|
| 우산 | 3만 원 |

첫째 줄입니다.  \n둘째 줄입니다.

<p align="center">감사합니다.</p>

[참고]: https://a.kr "문서"
"""


def test_subtitles_keep_timing_numbering_and_styling(model):
    result = translate(model, SRT, "srt")
    assert [s.source for s in result.sentences][1:] == [
        "어제 네가 빌려준\r\n책을 다 읽었어.",
        "어디 가",
        "학교",
    ]
    skeleton = re.sub(r"[가-힣][가-힣 .]*", "§", SRT)
    assert re.fullmatch(
        re.escape(skeleton).replace("§", r"[A-Za-z][\w ',.!?]*"), result.translation
    )


def test_a_cue_styled_line_by_line_stays_styled_throughout(model):
    cue = "1\n00:00:01,000 --> 00:00:02,000\n<i>나는 어제</i>\n<i>책을 읽었다.</i>\n"
    assert re.search(
        r"0\n<i>I[^<]+</i>\n<i>[^<]+\.</i>\n$", translate(model, cue, "srt").translation
    )


def test_webvtt_keeps_all_that_is_not_a_cues_text(model):
    result = translate(model, VTT, "vtt").translation
    assert re.findall("[가-힣]+", result) == ["제목", "메모", "두", "줄", "첫째", "민수"]
    assert re.search(r"\nI read (a |the )?<c\.loud>books?</c>\.\n", result)


def structure(text, ignored=()):
    tokens = MarkdownIt().enable("table").parse(text)
    inline = [
        child
        for token in tokens
        for child in token.children or []
        if not child.type.startswith(("text", *ignored))
    ]
    return [token.type for token in tokens], sorted(child.type for child in inline)


@pytest.mark.parametrize("line_end", ["\r", "\r\n", "  \n"])
def test_front_matter_is_kept_whatever_ends_its_lines(model, line_end):
    text = line_end.join(["---", "title: 제목", "---", ""])
    assert translate(model, text, "markdown").translation == text


def test_markdown_keeps_its_structure_code_and_addresses(model):
    result = translate(model, MARKDOWN, "markdown")
    assert structure(result.translation) == structure(MARKDOWN)
    kept = ["제목", "설치", "학교", "설명", "그림", "안녕", "들여쓴", "코드", "참고", "문서"]
    assert re.findall("[가-힣]+", result.translation) == kept
    assert result.sentences[1].source == "나는 어제 **책**을\n> 읽었다."
    assert re.search(r"\*\*books?\*\*", result.translation)
    assert "30,000" in result.translation


BLOCKS = ["# ", "> ", "- ", "1. ", ""]
INLINE = [
    "나는 ",
    "책을 읽었다. ",
    "**사과** ",
    "*비가* ",
    "[학교](u) ",
    "`c` ",
    "![집](i) ",
    "\\* ",
]


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(BLOCKS), st.lists(st.sampled_from(INLINE), min_size=1, max_size=4)
        ),
        max_size=3,
    )
)
def test_any_markdown_keeps_its_structure(model, blocks):
    text = "\n\n".join(prefix + "".join(parts).strip() for prefix, parts in blocks)
    result = translate(model, text, "markdown").translation
    # Emphasis goes if no English word is left for it; it never shows as asterisks.
    assert structure(result, ("strong", "em")) == structure(text, ("strong", "em"))
    assert MarkdownIt().render(result).count("*") == result.count("\\*")
    assert not HANGUL.search(result)


def test_a_pages_declared_encoding_follows_the_output():
    page = '<meta charset="EUC-KR"><p>안녕하세요.</p>'
    assert open_file("A.HTML", page.encode("cp949")).text == page.replace("EUC-KR", "utf-8")


def test_files_that_are_not_what_they_claim_are_refused(model):
    with pytest.raises(OmgimError, match=r"cannot translate \.docx"):
        open_file("a.docx", b"PK")
    with pytest.raises(OmgimError, match="binary"):
        open_file("a.txt", b"PK\x03\x04\0\0")
    with pytest.raises(OmgimError, match="no subtitle timings"):
        translate(model, "그냥 글\n입니다", "srt")
    with pytest.raises(OmgimError, match="more than 50 deep"):
        translate(model, ">" * 200 + " 깊다", "markdown")
