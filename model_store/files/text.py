"""Bytes to text."""

import charset_normalizer

from model_store.errors import OmgimError

ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp949"]  # where several can read a file, the first wins


def decode(content: bytes, name: str) -> str:
    # Its ranking by how messy the text looks would only misjudge emoji, markup and short lines.
    matches = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=100)
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise OmgimError(
            f"{name} is not text in UTF-8, CP949, or UTF-16 with a BOM; is it a binary file?"
        )
    return text
