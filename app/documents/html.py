"""HTML, read by position and never rebuilt, so that all but its text stays byte for byte."""

import html
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from functools import partial

from app.text.passage import ATOM, Passage

# As in the HTML standard, an unfinished comment or tag runs to the end, so matching is linear.
_ATTRIBUTE = r"""([^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|([^\s>]*+)))?"""
ATTRIBUTE = re.compile(_ATTRIBUTE)
MARKUP = re.compile(
    rf"<(?P<slash>/?)(?P<name>[A-Za-z][^\s/>]*+)(?:[\s/]|{_ATTRIBUTE})*+>?"
    r"|<!--(?:-?>|.*?(?:--!?>|\Z))|<!\[CDATA\[.*?(?:\]\]>|\Z)|<[!?/][^>]*+>?",
    re.DOTALL,
)
ENTITY = re.compile(r"&(?:#\d{1,7};?|#[xX][0-9a-fA-F]{1,6};?|[A-Za-z][A-Za-z0-9]{1,31};)")
INLINE = frozenset(
    "a abbr b bdi bdo big cite data del dfn em font i ins label mark nobr q s small span strike"
    " strong sub sup time u".split()
)
INLINE_ATOMS = frozenset("code kbd samp var tt img input math svg".split())
VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())
RAW_TEXT = frozenset({"script", "style", "textarea", "xmp"})
KEPT = RAW_TEXT | INLINE_ATOMS | {"pre"}
CLOSED_BY_A_SIBLING = frozenset(["p", "li", "dt", "dd", "td", "th", "tr", "option"])
LISTS = ("ul", "ol", "dl", "table")
TRANSLATED_ATTRIBUTES = frozenset({"alt", "title", "placeholder", "aria-label"})
escape_text = partial(html.escape, quote=False)


def read_html(document: str, start: int = 0, end: int | None = None) -> Iterator[Passage]:
    """An attribute's passage comes before the passage that holds its tag."""
    end = len(document) if end is None else end
    passage = Passage(document, escape_text)
    while tag := MARKUP.search(document, start, end):
        add_escaped(passage, start, tag.start())
        start, ends_passage = yield from read_tag(passage, tag, end)
        if ends_passage:
            yield passage
            passage = Passage(document, escape_text)
    yield add_escaped(passage, start, end)


def read_tag(
    passage: Passage, tag: re.Match[str], end: int
) -> Generator[Passage, None, tuple[int, bool]]:
    """Yield its attributes' passages. Return where text resumes, and whether the passage ends."""
    name = (tag["name"] or "").lower()
    if not name or name == "wbr":
        passage.mark(tag.span(), "point")
        return tag.end(), False
    kept = False
    if not tag["slash"]:
        attributes = list(ATTRIBUTE.finditer(tag.string, tag.end("name"), tag.end()))
        kept = any(map(_forbids_translation, attributes))
        for attribute in attributes if not kept and name not in KEPT - VOID - {"textarea"} else ():
            if attribute[1].lower() in TRANSLATED_ATTRIBUTES and attribute.lastindex != 1:
                yield _attribute(attribute)
        kept = kept or name in KEPT
    if kept:
        resume = _element_end(tag, name, end)
        if inline := name in INLINE or name in INLINE_ATOMS:
            passage.add(ATOM, (tag.start(), resume))
        return resume, not inline
    if name in INLINE:
        passage.mark(tag.span(), "close" if tag["slash"] else "open", name)
    return tag.end(), name not in INLINE


def add_escaped(passage: Passage, start: int, end: int) -> Passage:
    """Add text in which entities stand for characters."""
    for entity in ENTITY.finditer(passage.document, start, end):
        passage.add_text(start, entity.start())
        passage.add(html.unescape(entity[0]), entity.span())
        start = entity.end()
    return passage.add_text(start, end)


def _forbids_translation(attribute: re.Match[str]) -> bool:
    name, value = attribute[1].lower(), attribute[attribute.lastindex or 1].lower()
    return (name, value) == ("translate", "no") or (
        name == "class" and "notranslate" in value.split()
    )


def _attribute(attribute: re.Match[str]) -> Passage:
    value = attribute.lastindex or 1
    quoted = attribute.string[attribute.start(value) - 1] in "\"'"
    escape: Callable[[str], str] = html.escape if quoted else _escape_unquoted
    return add_escaped(Passage(attribute.string, escape, nested=True), *attribute.span(value))


def _escape_unquoted(text: str) -> str:
    return re.sub("[ =`]", lambda match: f"&#{ord(match[0])};", html.escape(text))


def _element_end(opening: re.Match[str], name: str, end: int) -> int:
    """Just past the element's end tag, or where the standard implies one."""
    document, position = opening.string, opening.end()
    if name in VOID or (name in {"svg", "math"} and opening[0].endswith("/>")):
        return position
    if name in RAW_TEXT:
        closing = re.compile(rf"</{name}(?=[\s/>])[^>]*>?", re.IGNORECASE)
        return match.end() if (match := closing.search(document, position, end)) else end
    inside = Counter([name])  # the elements that are open in it
    while tag := MARKUP.search(document, position, end):
        inner, position = (tag["name"] or "").lower(), tag.end()
        if tag["slash"]:
            if not inside[inner] and inner not in INLINE:
                return tag.start()
            inside[inner] = max(inside[inner] - 1, 0)
            if not inside[name]:
                return position
        elif inner in RAW_TEXT:
            position = _element_end(tag, inner, end)
        elif inner == name in CLOSED_BY_A_SIBLING and not any(inside[n] for n in LISTS):
            return tag.start()
        else:
            inside[inner] += 1
    return end
