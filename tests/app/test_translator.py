"""The shipped model behind all the text handling."""

import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model_store.errors import OmgimError
from model_store.korean import HANGUL
from model_store.placeholders import PLACEHOLDER
from tests.strategies import KEPT, TEXTS, WORDS
from tests.support import translate


def english(model, text, **options):
    return translate(model, text, **options).translation


@pytest.mark.parametrize(
    ("korean", "pattern"),
    [
        ("우산", r"(an? )?umbrella\.?"),
        ("도서관", r"(a )?library\.?"),
        ("감사합니다.", r"thank(s| you)\."),
        ("안녕", r"(hi|hello)\W?"),
        ("안녕히 계세요", r"goodbye\W?"),
        ("오늘뭐해", r"what are you doing today\?"),
        ("탁재윤 교수가 왔다.", r".*Tak Jae-y(u|oo)n.*"),
        ("호주는 인도, 중국과 함께 교토 의정서에 서명했다.", r".*Kyoto.*"),
        ("룩셈부르크는 역사가 길지만 1839년에 독립했다.", r".*(Luxembourg|Ruksembureukeu).*1839.*"),
        ("{who}님이 파일 {n}개를 보냈습니다.", r"\{who\} sent \{n\} files\."),
        ("절대", r"\S+( \S+){0,3}"),
        ("점점", r"\S+( \S+){0,3}"),
        ("빨리 빨리", r"\S+( \S+){0,4}"),
        ("ㅋㅋㅋㅋㅋㅋㅋㅋ", r".{1,30}"),
        (
            "비가 왔다. 길이 막혔다. 회의에 늦었다. 아무도 화내지 않았다.",
            r".*rain.*(road|way|traffic).*late.*(angry|mad).*",
        ),
        (
            "비가 왔다 길이 막혔다 회의에 늦었다 아무도 화내지 않았다",
            r".*rain.*(road|way|traffic).*late.*(angry|mad).*",
        ),
        ("안녕! 어디 가니?", r"(hi|hello|hey|bye|goodbye)\W+where.*\?"),
        ("시험이 끝났어요 😆 내일 여행을 가요.", r".*(exam|test).* 😆 .*tomorrow.*"),
        ("축하해요 👍🏽 👨‍👩‍👧", r"congrat\w+\W? 👍🏽 👨‍👩‍👧"),
        ("밥을 먹고 " * 300 + "서울에 도착했다.", r".*seoul.{0,40}"),
    ],
    ids=lambda value: value[:12],
)
def test_short_and_long_input_comes_back_whole(model, korean, pattern):
    assert re.fullmatch(pattern, english(model, korean), re.IGNORECASE)


@pytest.mark.parametrize(
    ("korean", "kept"),
    [
        ("주문 번호는 7088880101이고 금액은 2,200,112원입니다.", ["7088880101", "2,200,112"]),
        ("https://example.com/a_b?id=17에서 신청하세요.", ["https://example.com/a_b?id=17"]),
        ("{{user.name}}님이 파일 {count}개를 보냈습니다.", ["{{user.name}}", "{count}"]),
        ("%1$s님, 새 메시지가 %2$d개 있습니다.", ["%1$s", "%2$d"]),
        ("이 가방은 3만 5천 원이고 인구는 1억 2천만 명이다.", ["35,000", "120 million"]),
        ("회의는 2024년 3월 5일 오후 3시 30분에 열린다.", ["March", "2024", "3:30"]),
        ("Ehud Ur 박사는 1987년에 논문 437편을 읽었다.", ["Ehud Ur", "1987", "437"]),
        (" ".join(f"{{v{n}}}와" for n in range(40)) + " 만났다.", [f"{{v{n}}}" for n in range(40)]),
    ],
    ids=lambda value: value[0],
)
@pytest.mark.parametrize("decoding", ["greedy", "beam"])
def test_protected_text_and_numbers_come_out_exactly_once(model, korean, kept, decoding):
    result = english(model, korean, decoding=decoding)
    assert [result.count(text) for text in kept] == [1] * len(kept)
    assert not HANGUL.search(result)


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(KEPT), st.sampled_from(["를", "에서", ""]), st.sampled_from(WORDS)
        ),
        max_size=5,
    )
)
def test_protected_spans_survive_and_no_stand_in_leaks(model, parts):
    text = " ".join(f"{kept}{particle} {word}" for kept, particle, word in parts)
    result = translate(model, text, alternatives=2)
    pairs = [(text, result.translation)]
    pairs += [(s.source, other) for s in result.sentences for other in s.alternatives]
    for source, output in pairs:
        assert [output.count(kept) for kept in KEPT] == [source.count(kept) for kept in KEPT]
        assert sorted(PLACEHOLDER.findall(output)) == sorted(PLACEHOLDER.findall(source))


@settings(max_examples=60)
@given(TEXTS, st.sampled_from(["word", "morpheme", "token"]))
def test_sentences_gaps_and_attention_all_refer_to_the_text_as_sent(model, text, level):
    result = translate(model, text, decoding="attention", level=level)
    rebuilt, done = "", 0
    for sentence in result.sentences:
        assert text[sentence.start : sentence.end] == sentence.source
        rebuilt += text[done : sentence.start] + sentence.translation
        done, matrix = sentence.end, sentence.attention
        assert [sentence.source[a:b] for a, b in matrix.source_spans] == matrix.source_tokens
        assert [sentence.translation[a:b] for a, b in matrix.target_spans] == matrix.target_tokens
        assert [len(row) for row in matrix.weights] == [len(matrix.source_tokens)] * len(
            matrix.target_tokens
        )
        assert [sum(row) for row in matrix.weights] == pytest.approx([1] * len(matrix.weights))
    assert (rebuilt + text[done:]).replace(" ", "") == result.translation.replace(" ", "")


@pytest.mark.parametrize(
    "text",
    ["", " \r\n", "Only English,  twice.\n", "\uff21 👍 12", "`한글 코드`", "```\n# 주석\n```"],
)
def test_text_with_no_korean_is_untouched(model, text):
    result = translate(model, text)
    assert (result.translation, result.sentences) == (text, [])


def test_line_ends_and_indentation_survive(model):
    first, second = english(model, "문을 여세요."), english(model, "불을 켜세요.")
    assert english(model, "문을 여세요.\r\n\r\n  불을 켜세요.\n") == f"{first}\r\n\r\n  {second}\n"
    assert english(model, "문을 여세요.불을 켜세요.") == f"{first} {second}"


def test_odd_spellings_of_the_same_text_translate_alike(model):
    clean = "학교에 TV 12대가 갑니다."
    wide = "학\u200b교에\u3000\uff34\uff36 \uff11\uff12대가 갑니다\uff0e"
    assert (
        english(model, unicodedata.normalize("NFD", clean))
        == english(model, clean)
        == english(model, wide)
    )


def test_a_glossary_term_reads_well_and_is_one_token(model):
    result = translate(
        model, "나는 사과를 샀다.", glossary={"사과": "Fuji apple"}, decoding="attention"
    )
    assert re.fullmatch(r"I bought (a |the |some )?Fuji apples?\.", result.translation)
    matrix = result.sentences[0].attention
    row = matrix.weights[matrix.target_tokens.index("Fuji apple")]
    assert matrix.source_tokens[row.index(max(row))] == "사과"


def test_attention_peaks_on_the_word_translated(model):
    matrix = (
        translate(model, "나는 어제 도서관에서 책을 읽었다.", decoding="attention")
        .sentences[0]
        .attention
    )
    peaks = {
        word.strip(".,").lower(): matrix.source_tokens[row.index(max(row))]
        for word, row in zip(matrix.target_tokens, matrix.weights, strict=True)
    }
    assert (peaks["yesterday"], peaks["library"], peaks["read"]) == (
        "어제",
        "도서관에서",
        "읽었다.",
    )


def test_levels_layers_and_heads_change_the_matrix_and_never_the_text(model):
    def sentence(**options):
        return translate(model, "학교에 갔다.", decoding="attention", **options).sentences[0]

    default, other = sentence(), sentence(layer=0, head=3)
    assert sentence(level="morpheme").attention.source_tokens == ["학교", "에", "갔", "다", "."]
    assert "".join(sentence(level="token").attention.source_tokens) == "학교에갔다."
    assert other.translation == default.translation
    assert other.attention.weights != default.attention.weights
    assert sentence(layer=model.config.decoder_layers - 1, head=0) == default
    with pytest.raises(OmgimError, match="heads 0 to 11, so no head 12"):
        sentence(head=12)


def test_alternatives_are_distinct_from_the_translation(model):
    (sentence,) = translate(
        model, "오늘 날씨가 정말 좋네요.", alternatives=5, beam_size=1
    ).sentences
    assert len({sentence.translation, *sentence.alternatives}) == 6
