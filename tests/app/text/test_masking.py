import pytest

from app.documents.plain import read_plain
from app.text.glossary import Glossary
from app.text.masking import Masked
from app.text.sentences import split


@pytest.mark.parametrize(
    ("korean", "english", "faulty"),
    [
        ("2008년에 이겼다.", "In 2008, he won.", False),
        ("2008년에 이겼다.", "In 2008, he won it in 2008.", True),
        ("2008년에 이겼다.", "He won $12 in 2008.", True),
        ("1500명이 왔다.", "1,500 people came.", False),
        ("두 명이 7시에 왔다.", "2 people came at 7:00.", False),
        ("100%의 이윤을 남겼다.", "He made 100 profits.", True),
        ("5%에서 10퍼센트로 올랐다.", "It rose from five to 10 percent.", False),
    ],
)
def test_figures_are_neither_added_nor_stripped_of_their_meaning(korean, english, faulty):
    (sentence,) = split(next(read_plain(korean)), Glossary({}), lambda _: True)
    assert bool(Masked.of(sentence).faults(english)) == faulty
