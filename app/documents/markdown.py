"""Markdown. markdown-it finds the blocks; it keeps no inline positions, so those are found here."""

import re
from collections.abc import Iterator
from typing import Literal

from markdown_it import MarkdownIt

from app.documents.html import MARKUP, add_escaped, read_html, read_tag
from app.text.passage import ATOM, Passage
from model_store.errors import OmgimError
from model_store.tokenizers.base import Span

MAX_NESTING = 50
FRONT_MATTER = re.compile(r"---\s++[\w-]+:.*?[\r\n]---(?=\s|\Z)", re.DOTALL)
_TARGET = r"\]\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}+\)|\]\[[^\[\]\n]{1,200}\]"
INLINE = re.compile(
    rf"""(?P<atom>\\[!-/:-@\[-`{{-~]|(?P<ticks>`++)(?s:.{{1,1000}}?)(?<!`)(?P=ticks)(?!`)
        |<[A-Za-z][\w+.-]{{1,31}}[:@][^\s<>]{{1,2000}}>|\[\^[^\]\s]{{1,50}}\]|\$\$[^$]{{1,1000}}\$\$)
    |(?P<image>!\[(?P<alt>[^\[\]\n]{{0,500}})(?:{_TARGET}))
    |(?P<link>\[)|(?P<target>{_TARGET})
    |(?P<emphasis>\*{{1,2}}|(?<!\w)_{{1,2}}|_{{1,2}}(?![A-Za-z0-9_])|~~)
    |(?P<tag><(?=/?[A-Za-z][A-Za-z0-9-]{{0,50}}[\s/>]|!--))
    |https?://[A-Za-z0-9\-._~:/?\#@!$&+,;=%]++""",
    re.VERBOSE,
)
LABEL = re.compile(r"\[(?:[ xX]|![A-Z]+)\]:? ?|\[\^[^\]\s]+\]: ")  # of a task, alert or footnote


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\*`|<\[\]]", r"\\\g<0>", text)


def read_markdown(document: str) -> Iterator[Passage]:
    starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", document)), len(document)]
    position = match.end() if (match := FRONT_MATTER.match(document)) else 0
    body = re.sub(r"[^\r\n]", "", document[:position]) + document[position:]
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_NESTING + 10}).enable("table")
    in_cell = False
    for token in parser.disable("inline").parse(body):
        if token.level > 2 * MAX_NESTING:
            raise OmgimError(f"lists and quotes are nested more than {MAX_NESTING} deep")
        if token.map and token.type in {"html_block", "inline"}:
            start, end = starts[token.map[0]], starts[token.map[1]]
            if token.type == "html_block":
                yield from read_html(document, start, end)
                continue
            lines, position = [], max(start, position)
            for line in (token.content.replace("|", r"\|") if in_cell else token.content).split(
                "\n"
            ):
                if (found := document.find(line.strip(), position, end)) >= 0:
                    lines.append((found, position := found + len(line.strip())))
            yield from _read_inline(document, lines)
        in_cell = token.type in {"th_open", "td_open"}


def _read_inline(document: str, lines: list[Span]) -> Iterator[Passage]:
    passage = Passage(document, escape_markdown)
    roles = _roles(document, lines)
    position = lines[0][0] if lines else 0
    for number, (start, end) in enumerate(lines):
        label = LABEL.match(document, start, end)
        if (
            label
            or document.startswith("  ", position)
            or document[position - 1 : position] == "\\"
        ):
            yield passage  # a hard break
            passage = Passage(document, escape_markdown)
        elif number and position < start:
            passage.mark((position, start), "break")
        position = max(position, label.end() if label else start)
        text_end = end - (document[end - 1 : end] == "\\" and number + 1 < len(lines))
        while position < end and (match := INLINE.search(document, position, end)):
            add_escaped(passage, position, match.start())
            position = match.end()
            if match["atom"] or match["image"] or (match["target"] and match.start() not in roles):
                if match["image"]:
                    alt = Passage(document, escape_markdown, nested=True)
                    yield add_escaped(alt, *match.span("alt"))
                passage.add(ATOM, match.span())
            elif match["tag"] and (tag := MARKUP.match(document, match.start(), lines[-1][1])):
                position, ends_passage = yield from read_tag(passage, tag, lines[-1][1])
                if ends_passage:
                    yield passage
                    passage = Passage(document, escape_markdown)
            elif match.start() in roles:
                passage.mark(match.span(), *roles[match.start()])
            else:
                add_escaped(passage, *match.span())
        add_escaped(passage, min(position, text_end), text_end)
        position = max(position, end)
    yield passage


def _roles(document: str, lines: list[Span]) -> dict[int, tuple[Literal["open", "close"], str]]:
    """The brackets and emphasis markers that have a partner, by position. The rest are text."""
    roles: dict[int, tuple[Literal["open", "close"], str]] = {}
    waiting: dict[str, int] = {}
    for start, end in lines:
        for match in INLINE.finditer(document, start, end):
            if not (name := match["emphasis"] or ((match["link"] or match["target"]) and "link")):
                continue
            before, after = document[match.start() - 1], document[match.end() : match.end() + 1]
            if name in waiting and (
                match["target"] or (match["emphasis"] and not before.isspace())
            ):
                roles[waiting.pop(name)], roles[match.start()] = ("open", name), ("close", name)
            elif match["link"] or (match["emphasis"] and after.strip()):
                waiting[name] = match.start()
    return roles
