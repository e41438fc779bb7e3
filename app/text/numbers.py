"""Korean numbers, worked out here and not left to a model."""

import re
from collections.abc import Iterator
from decimal import Decimal, localcontext

from app.text.protect import Protected

SMALL = {"십": 10, "백": 100, "천": 1000}
LARGE = {"만": 10**4, "억": 10**8, "조": 10**12}
HANGUL_DIGITS = str.maketrans("일이삼사오육칠팔구", "123456789")
SCALES = {"trillion": 10**12, "billion": 10**9, "million": 10**6}
# How English may say 0 to 12 without digits. The cardinal comes first.
IN_WORDS = [
    "zero",
    "one|first|once|single|War I|an? (?:year|month|week|day|hour|minute|mile)",
    "two|second(?:ary)?|II|twice|double[ds]?|both|half",
    "three|thirds?|III|triple[ds]?",
    "four|fourths?|quarters?",
    "five|fifths?",
    "six|sixths?",
    "seven|seventh",
    "eight|eighth",
    "nine|ninth",
    "ten|tenth|a decade",
    "eleven|eleventh",
    "twelve|twelfth|a dozen",
]
PARTS = "- - half third quarter fifth sixth seventh eighth ninth tenth".split()

_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d++)(?:\.\d++)?"
_MONEY = " ?(?:원|달러|엔|위안|유로|파운드)"
_COUNTER = f"여?(?:{_MONEY}| ?(?:명|개|권|마리|톤|건|가구|장|표|km|킬로|미터))"
# These syllables also begin words, and 만 is also "only", and 조 "article".
_THOUSAND, _HUNDRED, _TEN = "천(?![재국사주안])", "백(?![화신제과인])", "십(?!자)"
_MAN, _EOK = "만(?!큼|으로도|이 아니)", "억(?![제압양울])"
_JO = rf"조(?= ?{_DIGITS}[천백]?[억만]|{_COUNTER})"
_SECTION = (  # of up to four digits: 2천5백, 2,500 or 1.5천
    rf"(?:(?=\d[천백십]|[천백](?:[만억]|{_MONEY}))"
    rf"(?:\d?{_THOUSAND})?(?: ?\d{_HUNDRED}|백(?=[만억]))?(?: ?\d{_TEN})?(?<=[천백십])"
    rf"(?:\d{{1,3}}(?![\d천백십])| \d{{1,3}}(?=[만억]|{_COUNTER}))?"
    rf"|{_DIGITS}(?:{_THOUSAND}|{_HUNDRED})?)"
)
_REST = rf"(?:| (?=\d[천백]|(?:{_DIGITS}|[천백]){_COUNTER})){_SECTION}(?!{_MAN}|{_EOK})"
_WITH_DIGITS = (
    rf"(?=\d)(?:(?<!제){_SECTION}{_JO})?"
    rf"(?: ?{_SECTION}여?{_EOK})?(?: ?{_SECTION}여?{_MAN})?(?:{_REST})?"
)
_SPELLED_SECTION = "(?:[일이삼사오육칠팔구]?[십백천]){0,3}[일이삼사오육칠팔구]?"
_SPELLED = (
    r"(?<![가-힣\d])(?<![\d수몇] )(?=[일이삼사오육칠팔구십백천][십백천만억]|[만천] 원)"
    rf"(?:{_SPELLED_SECTION}억 ?)?(?:{_SPELLED_SECTION}만 ?)?{_SPELLED_SECTION}"
    rf"(?<=[십백천만억])(?={_MONEY}| ?[명개](?![발최막]))"
)
# In 3~4만, the unit belongs to both ends.
_RANGE = r"(?P<low>\d{1,4}) ?[~\u223c-] ?(?P<high>\d{1,4})(?P<unit>[천백]?[만억]|천|백)(?! ?\d)"
_FRACTION = r"(?:(?P<parts>\d{1,4}) ?분의 ?(?P<taken>\d{1,3})|(?P<slash>\d\d?/\d\d?))(?![.,/]?\d)"
NUMBER = re.compile(rf"(?<!\d)(?:{_FRACTION}|{_RANGE}|{_WITH_DIGITS}|{_SPELLED})")
HANGUL = re.compile("[가-힣]")
PERCENT, IN_PERCENT = re.compile(" ?(?:%|퍼센트)"), re.compile("%|[Pp]er ?cent")


def number_spans(text: str) -> Iterator[Protected]:
    for match in NUMBER.finditer(text):
        if match["parts"]:
            yield Protected(*match.span(), "number", *_fraction(match["taken"], match["parts"]))
        elif match["slash"]:
            yield Protected(*match.span(), "number", match[0], standing_alone(match[0]))
        elif match["unit"]:
            unit = match["unit"] if int(match["low"]) < int(match["high"]) else ""
            ends = match["low"] + unit, match["high"] + match["unit"]
            yield Protected(
                *match.span(), "number", " to ".join(map(in_english, map(value_of, ends)))
            )
        elif match[0]:
            english, check = _english_and_check(match[0])
            if check and PERCENT.match(text, match.end()):
                check = f"(?:{check})(?=.*(?:{IN_PERCENT.pattern}))"
            yield Protected(*match.span(), "number", english, check)


def value_of(korean: str) -> Decimal:
    """`1억 2천만` is 120,000,000."""
    total = section = Decimal(0)
    number: Decimal | None = None
    for token in re.findall(r"[\d,.]+|[십백천만억조]", korean.translate(HANGUL_DIGITS)):
        if token in SMALL:
            section, number = section + (1 if number is None else number) * SMALL[token], None
        elif token in LARGE:
            count = section + (number or 0) if section or number is not None else 1
            total, section, number = total + count * LARGE[token], Decimal(0), None
        else:
            number = Decimal(token.replace(",", ""))
    return total + section + (number or 0)


def in_english(value: Decimal) -> str:
    """35,000 and 120 million, but digits wherever words would round."""
    name, scale = next(((name, s) for name, s in SCALES.items() if value >= s), ("", 0))
    if scale and value * 100 % scale == 0:
        return f"{(value / scale).normalize():,f} {name}"
    return f"{value.normalize():,f}"


def standing_alone(pattern: str) -> str:
    """Not as a part of a longer number, nor with a scale that the source does not have."""
    return rf"(?<!\d)(?<!\d[.,]){pattern}(?![.,]?\d| (?:thousand|[mb]illion|trillion))"


def _fraction(taken: str, parts: str) -> tuple[str, str]:
    """Korean names the parts first: `3분의 2` is two-thirds."""
    digits = f"{taken}/{parts}"
    if not 0 < int(taken) < int(parts) < len(PARTS):
        return digits, standing_alone(digits)
    count, part = IN_WORDS[int(taken)].partition("|")[0], PARTS[int(parts)]
    lead = f"{count}[- ]" if int(taken) > 1 else "(?:one[- ]|a |(?=half))"
    plural = "s" if int(taken) > 1 else ""
    return f"{count}-{part}{plural}", rf"(?i:\b{lead}{part})|{standing_alone(digits)}"


def _english_and_check(written: str) -> tuple[str, str | None]:
    """A model is trusted to try a short number, such as a year, and never a long one."""
    if HANGUL.search(written):
        with localcontext(prec=len(written) + 20):
            return "over " * ("여" in written) + in_english(value_of(written)), None
    if len(written) > 4:
        return written, None
    check = standing_alone(re.sub(r"^\d(?=\d{3}$)", r"\g<0>,?", re.escape(written)))
    if written in map(str, range(len(IN_WORDS))):
        check += rf"|(?i:\b(?:{IN_WORDS[int(written)]})\b)"
    return written, check
