"""What training and serving share of Korean: its letters, and the one Kiwi analyser."""

import re
from functools import cache

from kiwipiepy import Kiwi

HANGUL = re.compile("[가-힣ㄱ-ㅣ\u1100-\u11ff]")


@cache
def kiwi() -> Kiwi:
    """Kiwi without its multi-word and typo dictionaries, which cost 190 MB and 2.7 s."""
    return Kiwi(load_multi_dict=False, load_typo_dict=False)
