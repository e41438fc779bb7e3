import re

import pytest

from app.text.names import is_spelt, missed_spelling, name_spans
from model_store.korean import kiwi


def found(text):
    return list(name_spans(text, kiwi().tokenize(text)))


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("김서연 씨는 통영에서 태어났다.", "Kim Seo-yeon"),
        ("탁재윤 교수가 왔다.", "Tak Jae-yun"),
        ("저는 석하윤이라고 합니다.", "Seok Ha-yun"),
        ("어제 남궁철수 의원을 만났다.", "Namgung Cheol-su"),
    ],
)
def test_a_name_with_a_title_is_romanised(text, english):
    (span,) = found(text)
    assert span.english == english
    assert re.search(span.check, english)


@pytest.mark.parametrize(
    "text", ["표현식이 길다.", "강원도 의원이 왔다.", "조애나 씨가 왔다.", "조지아 대표가 왔다."]
)
def test_words_places_and_foreign_names_are_left_to_the_model(text):
    assert not found(text)


@pytest.mark.parametrize(
    ("english", "accepted"),
    [
        ("Park Jun-yeong", True),
        ("Pak Joon-young's", True),
        ("Junyoung Park", True),
        ("Park Jun-yeon", False),
        ("Kim Jun-yeong", False),
    ],
)
def test_any_usual_spelling_passes_and_another_name_does_not(english, accepted):
    (span,) = found("박준영 씨가 왔다.")
    assert bool(re.search(span.check, english)) == accepted


@pytest.mark.parametrize(
    ("name", "english", "spelt"),
    [
        ("통영", "Born in Tongyeong.", True),
        ("통영", "Born in Bokyeong.", False),
        ("베네수엘라", "The Venezuelans won.", True),
        ("베네수엘라", "The Nigerians won.", False),
        ("톤레삽", "The Tonle Sap lake", True),
        ("카터", "It was Carter's.", True),
    ],
)
def test_a_name_is_found_by_its_sound(name, english, spelt):
    assert is_spelt(name, english) == spelt


@pytest.mark.parametrize(
    ("name", "alone", "confidence", "english", "spelling"),
    [
        ("교토", ["Kyoto", "Kyodo"], 0.4, "Australia signed it.", "Kyoto"),
        ("통영", ["Bokyeong", "Tongyeong"], 0.3, "Born in Busan.", "Tongyeong"),
        ("룩셈부르크", ["Brussels", "Portugal", "Luxembourg"], 0.2, "In Portugal.", "Luxembourg"),
        ("신림", ["Portugal"], 0.1, "Born in Busan.", "Sillim"),
        ("태국", ["Thailand", "Thai"], 0.8, "I like Thai food.", None),
        ("금성", ["Venus"], 0.8, "The planet is hot.", None),
        ("눈사태", ["avalanche"], 0.3, "The snow slid.", None),
    ],
)
def test_a_missed_name_takes_its_own_translation_or_is_romanised(
    name, alone, confidence, english, spelling
):
    assert missed_spelling(name, alone, confidence, english) == spelling
