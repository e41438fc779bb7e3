import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from app.text.loops import echoes, loops


@pytest.mark.parametrize(
    ("english", "korean", "needless"),
    [
        ("It is a star star.", "별이다.", [" star"]),
        ("Roads or roads slide.", "길이나 도로", [" or roads"]),
        ("Go, go, go, go!", "가자 가자", [", go, go"]),
        ("They played Troy (Troy).", "트로이(Troy)를 공연했다.", [" (Troy)"]),
        ("It got colder and colder.", "점점 추워졌다.", []),
        ("I told you you had had it.", "말했잖아.", []),
        ("Hurry, hurry!", "빨리 빨리!", []),
        ("West of Zimbabababwe.", "짐바브웨 서쪽", ["baba"]),
        ("A wave (i.e.e.e. a greeting).", "손짓(즉 인사)", ["e.e."]),
        ("A heat-resistant-resistant pan.", "내열 냄비", ["-resistant"]),
        ("It is a win-win.", "서로 이득이다.", []),
        ("Well......", "글쎄", []),
        ("A banana in Mississippi.", "미시시피의 바나나", []),
        ("Hahahaha!", "하하하!", []),
        ("Hahahaha!", "ㅋㅋ", []),
    ],
)
def test_a_loop_is_what_neither_english_nor_the_source_explains(english, korean, needless):
    assert [english[start:end] for start, end in loops(english, korean)] == needless


WORDS = st.lists(st.sampled_from(["a", "a-", "(a)", "(a-)", "b,", "and", "bababa", "가"])).map(
    " ".join
)


@given(WORDS, WORDS)
@example("a a", "a- (a-)")
def test_cutting_a_loop_always_shortens_the_text_and_keeps_its_start(english, korean):
    assert all(0 < start < end <= len(english) for start, end in loops(english, korean))


def test_a_phrase_may_come_again_if_its_korean_does():
    english = "The United States said that the United States agrees."
    assert echoes(english, "미국은 동의한다고 말했다.")
    assert not echoes(english, "미국은 미국이 동의한다고 말했다.")
