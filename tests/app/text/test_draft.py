"""Mending, shown on answers that a model might give."""

import numpy as np
import pytest

from app.documents.plain import read_plain
from app.text.draft import mended
from app.text.glossary import Glossary
from app.text.masking import Masked
from app.text.render import render
from app.text.sentences import split
from model_store.placeholders import PLACEHOLDERS

A, B = PLACEHOLDERS[:2]


def mend(model, korean, answer, glossary=None, looks_at=None):
    """`looks_at` is the English word whose attention is on the first placeholder."""
    (sentence,) = split(next(read_plain(korean)), Glossary(glossary or {}), lambda _: True)
    masked = Masked.of(sentence, sentence.protected)
    source = model.tokenizer.encode_source(masked.text)
    target = model.tokenizer.decode(model.tokenizer.encode_target(answer).ids[1:-1])
    weights = np.zeros((len(target.ids), len(source.ids)), np.float32)
    for row, (start, _) in enumerate(target.spans):
        if looks_at and answer.startswith(looks_at, start):
            weights[row] = [A in masked.text[a:b] for a, b in source.spans]
    return render(
        mended(masked, source, target, weights), masked, source, (), lambda a, b: korean[a:b]
    ).text


@pytest.mark.parametrize(
    ("answer", "looks_at", "expected"),
    [
        (f"Open {A} {A} and {B} now.", None, "Open {x} and now."),
        ("Go to now.", "to", "Go to {x} now."),
        ("Open file now.", "file", "Open {x} file now."),
        ("Open Z7.", "Z", "Open {x}."),
        ("", None, "{x}"),
        (f"Open the file the file {A}.", None, "Open the file {x}."),
        (f"I told you you open {A} more and more.", None, "I told you you open {x} more and more."),
        (f"Open{A}s now.", None, "Open {x} s now."),
        (f"Open {A} now, now, now, now.", None, "Open {x} now."),
    ],
)
def test_a_placeholder_ends_up_exactly_once(model, answer, looks_at, expected):
    assert mend(model, "{x}를 지금 여세요.", answer, looks_at=looks_at) == expected


@pytest.mark.parametrize(
    ("term", "answer", "expected"),
    [
        ("apple", f"It is a {A}.", "It is an apple."),
        ("user", f"An {A} is here.", "A user is here."),
        ("the Blue House", f"It is the {A}.", "It is the Blue House."),
        ("Acme Inc.", f"It is {A}.", "It is Acme Inc."),
    ],
)
def test_articles_and_full_stops_fit_a_term(model, term, answer, expected):
    assert mend(model, "그것은 사과입니다.", answer, {"사과": term}) == expected


def test_prepositions_fit_dates_and_times(model):
    korean = "3월 5일 오후 3시에 만나요."
    assert mend(model, korean, f"See you in {A} on {B}.") == "See you on March 5 at 3 p.m."


@pytest.mark.parametrize("answer", [f"It is {A}.", f"It is {A} won."])
def test_an_amount_keeps_its_currency(model, answer):
    assert mend(model, "3만 5천 원이에요.", answer) == "It is 35,000 won."


def test_a_lost_aside_goes_back_into_its_brackets(model):
    assert mend(model, "라오니치(Raonic)가 졌다.", "The man () lost.") == "The man (Raonic) lost."


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (f"Laonichi ({A}) lost.", "Raonic lost."),
        (f"The Canadian ({A}) lost.", "The Canadian (Raonic) lost."),
    ],
)
def test_a_name_is_not_spelled_twice(model, answer, expected):
    assert mend(model, "라오니치(Raonic)가 졌다.", answer) == expected


@pytest.mark.parametrize("ordinal", ["1st", "12th", "22nd", "103rd"])
def test_a_hidden_ordinal_gets_its_own_suffix(model, ordinal):
    korean = f"{ordinal[:-2]}번째 날이다."
    assert mend(model, korean, f"It is the {A}th day.") == f"It is the {ordinal} day."


def test_a_sentence_begins_with_a_capital_and_a_gloss_does_not(model):
    assert mend(model, "아침이 나왔다.", "breakfast came.") == "Breakfast came."
    assert mend(model, "아침", "breakfast") == "breakfast"


@pytest.mark.parametrize("answer", [f"It rose {A}.", f"It rose {A}%."])
def test_a_share_keeps_its_percent_sign(model, answer):
    assert mend(model, "12% 올랐다.", answer) == "It rose 12%."
