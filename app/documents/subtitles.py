"""SubRip and WebVTT. Only a cue's text is read; its lines are one passage."""

import re
from collections.abc import Iterator

from app.documents.html import add_escaped, escape_text
from app.text.passage import Passage
from model_store.errors import OmgimError

Line = re.Match[str]
LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
TIMING = re.compile(r"\s*+[\d:.,]++\s*+-->\s*[\d:.,]+")
STYLING = re.compile(
    r"<(?P<slash>/?)(?P<name>[A-Za-z]+)[^<>]{0,200}>|<[\d:.]{5,20}>|\{\\[^{}]{0,200}\}"
)
SPEAKER = re.compile(r"(?:<[^<>]*>|\{[^{}]*\})*(?:-|<v[ .])")  # a new voice begins a new passage
STYLED_LINE = re.compile(r"((?:<[A-Za-z][^<>]*>)++)([^<>]*+)(?:</[A-Za-z]+>)++\s*")


def read_srt(document: str) -> Iterator[Passage]:
    return (_passage(lines, vtt=False) for lines in _utterances(document, vtt=False))


def read_vtt(document: str) -> Iterator[Passage]:
    return (_passage(lines, vtt=True) for lines in _utterances(document, vtt=True))


def _utterances(document: str, vtt: bool) -> Iterator[list[Line]]:
    """The lines of each cue, or of each speaker in one."""
    lines = [line for line in LINE.finditer(document) if line[1].strip()]
    if not any(TIMING.match(line[1]) for line in lines) and not (vtt and len(lines) == 1):
        raise OmgimError("no subtitle timings, such as 00:00:01,000 --> 00:00:02,500, were found")
    spoken: list[Line] = []
    in_cue, previous_end = False, 0
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        timing, apart = TIMING.match(line[1]), line.start() > previous_end
        numbers_a_cue = following and TIMING.match(following[1]) and line[1].strip().isdigit()
        # An empty line ends a WebVTT cue; SubRip players read on to the next cue's number.
        in_cue = bool(timing) or (in_cue and not numbers_a_cue and not (vtt and apart))
        if spoken and (timing or apart or SPEAKER.match(line[1])):
            yield spoken
            spoken = []
        if in_cue and not timing:
            spoken.append(line)
        previous_end = line.end()
    if spoken:
        yield spoken


def _passage(lines: list[Line], vtt: bool) -> Passage:
    document = lines[0].string
    passage = Passage(document, escape_text if vtt else str)
    add = add_escaped if vtt else Passage.add_text
    spans = [line.span(1) for line in lines]
    styled = [match for span in spans if (match := STYLED_LINE.fullmatch(document, *span))]
    if len(styled) == len(lines) and len({match[1] for match in styled}) == 1:
        spans = [match.span(2) for match in styled]  # so `</i>`, a line end and `<i>` are one break
    for number, (start, end) in enumerate(spans):
        if number:
            passage.mark((spans[number - 1][1], start), "break")
        for tag in STYLING.finditer(document, start, end):
            add(passage, start, tag.start())
            if tag["name"]:
                passage.mark(tag.span(), "close" if tag["slash"] else "open", tag["name"].lower())
            else:
                passage.mark(tag.span(), "point")
            start = tag.end()
        add(passage, start, end)
    return passage
