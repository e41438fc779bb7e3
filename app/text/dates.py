"""Dates and times of day, as English writes them."""

import re
from collections.abc import Iterator

from app.text.numbers import IN_WORDS, standing_alone
from app.text.protect import Kind, Protected

MONTHS = "January February March April May June July August September October November December"
AFTERNOON = {"오전": False, "아침": False, "새벽": False, "오후": True, "저녁": True}
_DATE = r"(?:(?P<year>\d{4})년 ?)?(?P<month>1[0-2]|0?[1-9])월(?: ?(?P<day>3[01]|[12]\d|0?[1-9])일)?"
_DOTTED = r"(?P<y>\d{4})\. (?P<m>1[0-2]|0?[1-9])\. (?P<d>3[01]|[12]\d|0?[1-9])\."
_TIME = (
    r"(?:(?P<half_day>오전|오후|아침|저녁|새벽|밤|낮) ?)?(?P<hour>2[0-4]|[01]?\d)시(?![간즌리대절])"
    r"(?: ?(?P<minute>[0-5]?\d)분(?: ?(?P<second>[0-5]?\d)초)?| ?(?P<half>반)(?![드대영복]))?"
)
DATE_OR_TIME = re.compile(rf"(?<!\d)(?:{_DATE}|{_DOTTED}|{_TIME}|\d{{1,2}}(?::\d\d){{1,2}}(?!\d))")


def date_spans(text: str) -> Iterator[Protected]:
    for match in DATE_OR_TIME.finditer(text):
        if match["month"]:
            kind: Kind = "date" if match["day"] else "month"
            yield Protected(*match.span(), kind, *_date(*match.group("year", "month", "day")))
        elif match["y"]:
            yield Protected(*match.span(), "date", _date(*match.group("y", "m", "d"))[0])
        elif match["hour"]:
            yield Protected(*match.span(), "time", *_time(match))
        else:  # 3:30, which may as well be a score
            yield Protected(*match.span(), "number", match[0], standing_alone(match[0]))


def _date(year: str | None, month: str, day: str | None) -> tuple[str, str]:
    """Our English, and a check that passes a model's other ways of writing the same."""
    english = check = name = MONTHS.split()[int(month) - 1]
    if day:
        english, ordinal = f"{name} {int(day)}", f"{int(day)}(?:st|nd|rd|th)?"
        check = rf"(?:{name} {ordinal}|\b{ordinal}(?: of)? {name})"
    if year:
        english += f", {year}" if day else f" {year}"
        check += f"(?:,| of)? {year}"
    return english, rf"{check}\b"


def _time(match: re.Match[str]) -> tuple[str, str]:
    hour, minute = int(match["hour"]), 30 if match["half"] else int(match["minute"] or 0)
    afternoon = AFTERNOON.get(match["half_day"])
    if match["half_day"] in {"밤", "낮"}:
        afternoon = (6 <= hour < 12) == (match["half_day"] == "밤")
    if hour == 0 or hour > 12:
        hour, afternoon = hour % 12 or 12, 12 < hour < 24
    clock = f"{hour}:{minute:02}" + (f":{int(match['second']):02}" if match["second"] else "")
    on_the_hour = clock == f"{hour}:00"
    digits = f"(?:{hour}(?::00)?|{IN_WORDS[hour].partition('|')[0]})" if on_the_hour else clock
    check = rf"(?i)(?<!:)\b{digits}(?![\d:])"
    if afternoon is None:  # and the model may not guess which half of the day
        return f"{hour} o'clock" if on_the_hour else clock, rf"{check}(?! ?[ap]\.?m\b)"
    suffix, words = ("p.m.", "afternoon|evening|night") if afternoon else ("a.m.", "morning|dawn")
    check += rf"(?: ?{suffix[0]}\.?m|[a-z' ]{{1,25}}(?:{words}))"
    return f"{hour if on_the_hour else clock} {suffix}", check
