"""Stand-ins for text that a model must carry over without reading it.

Each is one private-use character, so it survives any string operation whole.
"""

import re

PLACEHOLDERS = "".join(map(chr, range(0xE000, 0xE010)))
PLACEHOLDER = re.compile(f"[{PLACEHOLDERS}]")
