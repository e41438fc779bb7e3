import re
from collections.abc import Iterator

from app.text.passage import Passage

FENCE_OR_LINE = re.compile(
    r"(?P<fence>^[ \t]*```[^`\r\n]*\r?\n(?s:.*?)^[ \t]*```)|[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+",
    re.MULTILINE,
)


def read_plain(document: str) -> Iterator[Passage]:
    """A passage for each line that is not inside a code fence."""
    for line in FENCE_OR_LINE.finditer(document):
        if not line["fence"]:
            yield Passage(document).add_text(*line.span())
