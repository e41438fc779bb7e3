"""The one Kiwi analyser that training and serving share."""

from functools import cache

from kiwipiepy import Kiwi


@cache
def kiwi() -> Kiwi:
    """Kiwi without its multi-word and typo dictionaries, which cost 190 MB and 2.7 s."""
    return Kiwi(load_multi_dict=False, load_typo_dict=False)
