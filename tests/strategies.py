"""Text made of the things that trip translators up."""

import unicodedata

from hypothesis import strategies as st

KEPT = [
    "https://a.kr/b_c?d=1",
    "me@a.kr",
    "{name}",
    "{{n}}",
    "%1$s",
    "`x = 1`",
    "010-1234-5678",
    "order_77",
    "👍🏽",
    "\ue000",
    "\ue003",
    "X1",
]
WORDS = [
    "나는",
    "사과를",
    "샀다.",
    "비가",
    "온다",
    "그리고",
    "안녕!",
    "학교에",
    "갑니다.",
    "ㅋㅋㅋㅋㅋ",
]
PIECES = [
    *WORDS,
    *KEPT,
    *" \t\n.,()\"'<&`{-",
    *["3만 5천", "17", "오후 3시", "OK", "\r\n", "  ", "\u200b", "\u3000", "\uff21", "e\u0301"],
    unicodedata.normalize("NFD", "한국어"),
]
TEXTS = st.lists(
    st.one_of(
        st.sampled_from(PIECES),
        st.sampled_from([f"{word} " for word in WORDS]),
        st.text(max_size=2),
    ),
    max_size=12,
).map("".join)


def _element(children):
    names = st.sampled_from(["b", "i", "a", "span", "p", "li", "code"])
    return st.builds(
        lambda name, inner: f"<{name}>{''.join(inner)}</{name}>",
        names,
        st.lists(children, max_size=3),
    )


_LEAVES = st.sampled_from(
    [*(f"{word} " for word in WORDS), "사과", "&lt;", "<br>", "<img alt=집>", "<!-- 글 -->"]
)
HTML = st.lists(st.recursive(_LEAVES, _element, max_leaves=6), max_size=4).map("".join)
