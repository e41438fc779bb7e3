"""SubRip and WebVTT. Only a cue's text is read; its lines are one passage."""

import re
from collections.abc import Iterator

from app.documents.html import add_escaped, escape_text
from app.text.passage import Passage
from model_store.errors import OmgimError

TIMING = re.compile(r"\s*[\d:.,]+\s*-->\s*[\d:.,]+")
LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
STYLING = re.compile(
    r"<(?P<slash>/?)(?P<name>[A-Za-z]+)[^<>]{0,200}>|<[\d:.]{5,20}>|\{\\[^{}]{0,200}\}"
)
SPEAKER = re.compile(r"(?:<[^<>]*>|\{[^{}]*\})*(?:- ?|<v[ .])")  # a new voice begins a new passage


def read_srt(document: str) -> Iterator[Passage]:
    return _read_cues(document, vtt=False)


def read_vtt(document: str) -> Iterator[Passage]:
    return _read_cues(document, vtt=True)


def _read_cues(document: str, vtt: bool) -> Iterator[Passage]:
    escape, add = (escape_text, add_escaped) if vtt else (str, Passage.add_text)
    lines = [line for line in LINE.finditer(document) if line[1].strip()]
    if not any(TIMING.match(line[1]) for line in lines) and not (vtt and len(lines) == 1):
        raise OmgimError("no subtitle timings, such as 00:00:01,000 --> 00:00:02,500, were found")
    passage, in_cue = Passage(document, escape), False
    for before, line, after in zip([None, *lines], lines, [*lines[1:], None], strict=False):
        touching = before is not None and before.end() == line.start()
        numbers_a_cue = after and TIMING.match(after[1]) and line[1].strip().isdigit()
        if TIMING.match(line[1]):
            in_cue = True
            continue
        # An empty line ends a WebVTT cue; SubRip players read on to the next cue's number.
        if numbers_a_cue or (vtt and not touching):
            in_cue = False
        if not in_cue:
            continue
        if before and touching and not TIMING.match(before[1]) and not SPEAKER.match(line[1]):
            passage.mark((before.end(1), line.start()), "break")
        else:
            yield passage
            passage = Passage(document, escape)
        position = line.start()
        for tag in STYLING.finditer(document, *line.span(1)):
            add(passage, position, tag.start())
            if tag["name"]:
                passage.mark(tag.span(), "close" if tag["slash"] else "open", tag["name"].lower())
            else:
                passage.mark(tag.span(), "point")
            position = tag.end()
        add(passage, position, line.end(1))
    yield passage
