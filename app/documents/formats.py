"""The formats by name, and by a file's suffix."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import Literal, NamedTuple

from app.documents.html import read_html
from app.documents.markdown import read_markdown
from app.documents.plain import read_plain
from app.documents.subtitles import read_srt, read_vtt
from app.text.passage import Passage
from model_store.errors import OmgimError
from model_store.files.text import decode

Format = Literal["text", "html", "markdown", "srt", "vtt"]
READERS: dict[Format, Callable[[str], Iterator[Passage]]] = {
    "text": read_plain,
    "html": read_html,
    "markdown": read_markdown,
    "srt": read_srt,
    "vtt": read_vtt,
}
FILE_TYPES: dict[str, tuple[Format, str]] = {
    ".txt": ("text", "text/plain"),
    ".md": ("markdown", "text/markdown"),
    ".markdown": ("markdown", "text/markdown"),
    ".html": ("html", "text/html"),
    ".htm": ("html", "text/html"),
    ".srt": ("srt", "application/x-subrip"),
    ".vtt": ("vtt", "text/vtt"),
}
DECLARED_CHARSET = re.compile(r"""(?i)(<meta\s[^<>]{0,200}?charset\s*=\s*["']?)(?!utf-8)[\w-]+""")


class File(NamedTuple):
    text: str
    format: Format
    media_type: str


def open_file(name: str, content: bytes) -> File:
    suffix = PurePath(name).suffix.lower()
    if suffix not in FILE_TYPES:
        kind = f"{suffix} files" if suffix else "a file with no suffix"
        raise OmgimError(f"cannot translate {kind}; the known types are {', '.join(FILE_TYPES)}")
    format_, media_type = FILE_TYPES[suffix]
    text = decode(content, "the file")
    if format_ == "html":  # the translation is UTF-8, whatever the page was
        text = DECLARED_CHARSET.sub(r"\1utf-8", text, count=1)
    return File(text, format_, media_type)
