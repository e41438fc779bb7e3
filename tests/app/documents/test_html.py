import re
from collections import Counter
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model_store.errors import OmgimError
from model_store.korean import HANGUL
from tests.strategies import HTML
from tests.support import translate


def html(model, text, **options):
    return translate(model, text, format="html", **options).translation


class Elements(HTMLParser):
    """Each element with its ancestors, as an independent parser sees them."""

    def __init__(self, text):
        super().__init__()
        self.open, self.paths = [], Counter()
        self.feed(text)

    def handle_starttag(self, tag, _):
        moves_like_a_word = tag in {"img", "code"} or "code" in self.open
        self.paths[(tag,) if moves_like_a_word else (*self.open, tag)] += 1
        self.open += [tag] * (tag not in {"br", "img"})

    def handle_endtag(self, tag):
        assert self.open.pop() == tag


@pytest.mark.parametrize(
    ("korean", "pattern"),
    [
        (
            "<p>저는 <b>빨간 <i>사과</i></b>를 샀어요.</p>",
            r"<p>I bought (an? |some )?<b>red <i>apples?</i></b>\.</p>",
        ),
        ("<b>책</b>을 읽었다.", r"I read (a |the )?<b>books?</b>\."),
        (
            '<a href="/a?b&amp;c">학교</a>에 <em>내일</em> 가요.',
            r'(?=.*<a href="/a\?b&amp;c">school</a>).*(?i:<em>tomorrow</em>).*',
        ),
        ("<i>비가 온다. 눈이 온다.</i>", r"<i>[^<]+\. [^<]+\.</i>"),
        ("<!-- 본문 --><p>환영합니다.</p>", r"<!-- 본문 --><p>[\w .!']+</p>"),
        ("<!DOCTYPE html><title>공지</title>", r"<!DOCTYPE html><title>[A-Za-z ,.]+</title>"),
        ("<code>a &lt; 값</code>을 쓰세요.", r"[A-Za-z ]*<code>a &lt; 값</code>[a-z .]*"),
        (
            '<span translate="no">홍길동</span>이 왔다.',
            r'[A-Za-z ]*<span translate="no">홍길동</span> [a-z .]+',
        ),
        ("<input placeholder='이름' value=이름>", r"<input placeholder='(?i:name)' value=이름>"),
        ('<a title="우산">책</a>을 샀다.', r'I bought .*<a title="(?i:umbrella)">books?</a>\.'),
        ("<img alt=감사합니다>", r"<img alt=Thank(s|&#32;you)\.?>"),
        ("&lt;script&gt;를 쓰지 마세요.", r"[^<>]*&lt;script&gt;[^<>]*"),
    ],
)
def test_tags_land_round_the_right_words_and_the_rest_is_kept(model, korean, pattern):
    assert re.fullmatch(pattern, html(model, korean))


@pytest.mark.parametrize(
    "kept",
    [
        '<SCRIPT>if (a<b) alert("<p>안녕</p>")</SCRIPT>',
        "<style>/* 글꼴 */</style>",
        "<pre>  코드\n<b>줄</b></pre>",
        '<div translate="no"><div>안쪽</div>바깥 <img alt="그림"></div>',
        '<p class="a notranslate">이름</p>',
        "<textarea>내용</textarea>",
    ],
)
def test_what_is_not_prose_stays_byte_for_byte(model, kept):
    assert html(model, f"{kept}<p>감사합니다.</p>") == kept + html(model, "<p>감사합니다.</p>")


def test_an_unclosed_kept_element_ends_where_html_says(model):
    result = html(model, '<ul><li translate="no">이름<li>우산</ul><p translate="no">이름<p>우산')
    assert re.findall("[가-힣]+", result) == ["이름", "이름"]


def test_line_wraps_in_the_source_are_not_sentence_ends(model):
    assert html(model, "<p>나는 어제\n  책을\n  읽었다.</p>") == html(
        model, "<p>나는 어제 책을 읽었다.</p>"
    )


def test_a_glossary_term_stays_text(model):
    glossary = {"사과": '"><script>&'}
    result = html(model, '<p title="사과">사과를 샀다.</p>', glossary=glossary)
    assert Elements(result).paths == {("p",): 1}
    assert result.count("&lt;script&gt;&amp;") == 2


def test_attention_shows_words_and_locates_them_among_the_tags(model):
    (sentence,) = translate(
        model, "<p><b>책</b>을 읽었다.</p>", format="html", decoding="attention"
    ).sentences
    matrix = sentence.attention
    assert (sentence.source, matrix.source_tokens) == ("<b>책</b>을 읽었다.", ["책을", "읽었다."])
    located = [re.sub("<.*?>", "", sentence.translation[a:b]) for a, b in matrix.target_spans]
    assert located == matrix.target_tokens


def test_deep_nesting_is_refused_inside_a_sentence_and_harmless_round_one(model):
    assert html(model, "<div>" * 5000 + "감사합니다.").startswith("<div>" * 5000 + "Thank")
    with pytest.raises(OmgimError, match="more than 100 deep"):
        html(model, "나는 " + "<b>" * 101 + "책을 읽었다.")


@settings(max_examples=60)
@given(HTML)
def test_html_keeps_its_elements_and_their_nesting(model, text):
    result = html(model, text)
    assert Elements(result).paths == Elements(text).paths
    assert result.count("<!-- 글 -->") == text.count("<!-- 글 -->")
    assert "<code>" in text or not HANGUL.search(result.replace("<!-- 글 -->", ""))


TAGS = ["<b>", "</b>", "<i>", "</i>", "<br>", "</p>"]


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from([*TAGS, "나는 ", "책을 ", "읽었다. ", "{x}"]), max_size=12).map(
        "".join
    )
)
def test_tag_soup_loses_no_tag(model, text):
    result = html(model, text)
    assert [result.count(tag) for tag in [*TAGS, "{x}"]] == [
        text.count(tag) for tag in [*TAGS, "{x}"]
    ]
