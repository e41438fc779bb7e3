import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.documents.plain import read_plain
from app.text.glossary import Glossary
from app.text.sentences import MAX_CHARACTERS, split
from model_store.korean import HANGUL
from model_store.placeholders import PLACEHOLDERS
from tests.strategies import TEXTS


def sentences(text, glossary=None):
    terms = Glossary(glossary or {})
    return [s for passage in read_plain(text) for s in split(passage, terms, lambda _: True)]


def protected(text, glossary=None):
    return [
        (sentence.passage.original(span.start, span.end), span.english)
        for sentence in sentences(text, glossary)
        for span in sentence.protected
    ]


@pytest.mark.parametrize(
    "expected",
    [
        ["비가 왔다.", "길이 막혔다.", "회의에 늦었다.", "아무도 화내지 않았다."],
        ["비가 왔다", "길이 막혔다", "회의에 늦었다", "아무도 화내지 않았다"],
        ["밥 먹었어요", "이제 집에 가요"],
        ["안녕!", "어디 가니?"],
        ["시장에 갔다 왔다"],
        ["한빛상사(이하 '회사'라 한다) 대표는 계약에 서명했다."],
        ["값이 오를 수도 있다라고 보시면 됩니다."],
        ['그는 "비가 온다. 춥다."라고 말했다.'],
        ["`a. b`를 쓰세요.", "main.py에 3.5를 적으세요."],
    ],
)
def test_sentences_are_cut_where_a_reader_would(expected):
    assert [sentence.text for sentence in sentences(" ".join(expected))] == expected


def test_bullets_emoji_and_english_stay_outside_sentences():
    text = "1. 시험이 끝났어요 😆 내일 가요.\n- 🍎를 샀다 👍🏽\nRead this first. 안녕하세요."
    assert [s.text for s in sentences(text)] == [
        "시험이 끝났어요",
        "내일 가요.",
        "🍎를 샀다",
        "안녕하세요.",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("“비가 온다.”", ["비가 온다."]),
        ('"비가 옵니다. 집에 갑시다.', ["비가 옵니다.", "집에 갑시다."]),
        ('"봄"이 아니라 "가을"', ['"봄"이 아니라 "가을"']),
        ('"""가자""라고 했다. "', ['""가자""라고 했다.']),
    ],
)
def test_outer_quotation_marks_stay_outside_sentences(text, expected):
    assert [sentence.text for sentence in sentences(text)] == expected


def test_a_long_sentence_is_cut_at_clauses_and_reaches_its_end():
    *parts, last = (s.text for s in sentences("밥을 먹고 " * 300 + "서울에 도착했다."))
    assert all(part.endswith("먹고") for part in parts)
    assert "".join([*parts, last]).count("밥을") == 300
    assert last.endswith("서울에 도착했다.")


def test_decomposed_wide_and_invisible_characters_read_as_clean_text():
    text = unicodedata.normalize("NFD", "학교에 갑니다. ") + "\uff21\uff11은\u3000사\u200b과\uff01"
    assert [sentence.text for sentence in sentences(text)] == ["학교에 갑니다.", "A1은 사과!"]


@given(st.one_of(TEXTS, st.builds(str.__mul__, TEXTS, st.integers(20, 60))))
def test_sentences_are_in_order_and_leave_no_korean_between_them(text):
    done, gaps = 0, ""
    for sentence in sentences(text):
        start, end = sentence.passage.span(sentence.start, sentence.end)
        assert done <= start < end <= len(text)
        assert len(sentence.protected) <= len(PLACEHOLDERS)
        assert len(HANGUL.findall(sentence.text)) <= MAX_CHARACTERS
        assert all(sentence.start <= s.start < s.end <= sentence.end for s in sentence.protected)
        gaps, done = gaps + text[done:start], end
    if not set(text) & set("`{/"):  # which can protect Korean
        assert not HANGUL.search(gaps + text[done:])


@pytest.mark.parametrize(
    "kept",
    [
        "https://example.com/a_b?id=17",
        "https://ko.wikipedia.org/wiki/제주도",
        "https://en.wikipedia.org/wiki/Seoul_(city)",
        "www.example.co.kr",
        "kim.min-su+1@example.co.kr",
        "010-1234-5678",
        "+82 10 1234 5678",
        "7088880101",
        "getUserName()",
        "snake_case_2",
        "config/app.yaml",
        "v1.2.3",
        "AB-1234-X",
        "`rm -rf 폴더`",
        "{x}",
        "{이름}",
        "{{ user.name }}",
        "${HOME}",
        "{dir}/{file}.txt",
        "https://example.com/",
        "5G",
        "a very long English phrase that no model should be asked to copy out",
        "%s",
        "%1$d",
        "%(count)d",
        "👨‍👩‍👧",
        "🇰🇷",
        "Лев Толстой",
        "1️⃣",
        PLACEHOLDERS[0],
    ],
)
def test_what_must_not_change_is_one_span_without_its_particle(kept):
    assert [text for text, _ in protected(f"오늘 {kept}에서 확인하세요.")] == [kept]


@pytest.mark.parametrize(
    ("korean", "english"),
    [
        ("3만 5천 원", ["35,000"]),
        ("3만5000원", ["35,000"]),
        ("삼만 오천 원", ["35,000"]),
        ("만 원", ["10,000"]),
        ("1억 2천만 명", ["120 million"]),
        ("1억 2345만 6789원", ["123,456,789"]),
        ("1조 2000억 원", ["1.2 trillion"]),
        ("2.5만 명", ["25,000"]),
        ("2천5백 개", ["2,500"]),
        ("1,500만 달러", ["15 million"]),
        ("10여만 명", ["over 100,000"]),
        ("3~4만 명", ["30,000 to 40,000"]),
        ("2,200,112원", ["2,200,112"]),
        ("100-200만 원", ["1 million to 2 million"]),
        ("1,000-100,000km", ["1,000", "100,000"]),
        ("100만 2020년", ["1 million", "2020"]),
        ("제3조 100만큼", ["3", "100"]),
        ("수천 명의 천사", []),
        ("2024년 3월 5일", ["March 5, 2024"]),
        ("2024. 3. 5. 회의", ["March 5, 2024"]),
        ("1999년 12월", ["December 1999"]),
        ("오후 3시 30분", ["3:30 p.m."]),
        ("밤 12시 반", ["12:30 a.m."]),
        ("15시", ["3 p.m."]),
        ("3분의 2", ["two-thirds"]),
        ("100분의 15", ["15/100"]),
        ("100분의 12.5", ["100", "12.5"]),
        ("1/5 인치", ["1/5"]),
        ("7시에 3시간", ["7 o'clock", "3"]),
    ],
)
def test_numbers_dates_and_times_are_worked_out(korean, english):
    assert [value for _, value in protected(f"그것은 {korean} 정도다.")] == english


@given(st.integers(10_000, 10**16 - 1))
def test_any_number_in_korean_units_has_its_value(value):
    units = {"조": 10**12, "억": 10**8, "만": 10**4, "": 1}
    sections = [
        f"{value // size % 10**4}{unit}" for unit, size in units.items() if value // size % 10**4
    ]
    ((_, english),) = protected(f"{' '.join(sections)} 원이다")
    digits, _, scale = english.replace(",", "").partition(" ")
    size = {"": 1, "million": 10**6, "billion": 10**9, "trillion": 10**12}[scale]
    assert (round(float(digits) * 100) * size // 100 if scale else int(digits)) == value


def test_terms_match_on_morphemes_the_longest_first():
    glossary = {"서울": "Seoul", "서울 대학교": "SNU", "사과": "Apple", "배": "ship", "가": "Ga"}
    text = "서울대학교에서 배를 타고 서울로 갔다. 선배가 사과했다. 사과나무와 사과들을 배달했다."
    assert protected(text, glossary) == [
        ("서울대학교", "SNU"),
        ("배", "ship"),
        ("서울", "Seoul"),
        ("사과", "Apple"),
    ]
