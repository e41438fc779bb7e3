"""Korean names in Latin letters, by the Revised Romanization."""

import re
from difflib import SequenceMatcher
from itertools import groupby

INITIALS = "g kk n d tt r m b pp s ss - j jj ch k t p h".split()
VOWELS = "a ae ya yae eo e yeo ye o wa wae oe yo u wo we wi yu eu ui i".split()
FINALS = "- k k k n n n t l k m l l l p l m p p t t ng t t k t p t".split()

# Surnames keep their customary spellings, as the standard allows.
SURNAMES = dict(
    entry.split(":")
    for entry in """
    김:Kim 이:Lee 박:Park 최:Choi 정:Jung 강:Kang 조:Cho 윤:Yoon 장:Jang 임:Lim 한:Han 오:Oh
    서:Seo 신:Shin 권:Kwon 황:Hwang 안:Ahn 송:Song 류:Ryu 전:Jeon 홍:Hong 고:Ko 문:Moon 양:Yang
    손:Son 배:Bae 백:Baek 허:Heo 유:Yoo 남:Nam 심:Shim 노:Noh 하:Ha 곽:Kwak 성:Sung 차:Cha 주:Joo
    우:Woo 구:Koo 민:Min 나:Na 진:Jin 지:Ji 엄:Eom 채:Chae 원:Won 천:Cheon 방:Bang 공:Kong 현:Hyun
    함:Ham 변:Byun 염:Yeom 여:Yeo 추:Choo 도:Do 소:So 석:Seok 선:Sun 설:Seol 마:Ma 길:Gil 연:Yeon
    위:Wi 표:Pyo 명:Myung 기:Ki 반:Ban 왕:Wang 금:Keum 옥:Ok 육:Yook 맹:Maeng 탁:Tak 국:Kook
    편:Pyeon 봉:Bong 피:Pi 남궁:Namgung 황보:Hwangbo 제갈:Jegal 선우:Sunwoo 독고:Dokgo
    """.split()
)
NAME_SYLLABLES = (  # those that given names are commonly made of
    "가강건경광구국권규균근기길나남다단담대덕도동두라람래려련렬령례록룡루리린림만명모무문미민"
    "배범별병보복봄봉부비빈빛산상새서석선설섭성세소솔송수숙순슬승시식신실아안애양언업여연열엽"
    "영예오옥온완요용우욱운웅원월유윤율은을의이익인일임자장재전정제조종주준중지진찬창채천철초"
    "춘충치태택판평표필하학한해행향헌혁현협형혜호홍화환황회효후훈휘흠흥희늘름"
)
PLACE_SYLLABLES = NAME_SYLLABLES + (
    "간갈감갑개거계고곡곤공과곽관괴교군궁귀금김낙내노논농능달답당독돈둔등락랑랭량목묘묵물밀박반"
    "방백벽북사삼삽악암압야약와왕외울음입작잠점좌죽증직척청촌추축칠탄탑토통파팔포풍함합항"
)
# How a syllable's last sound and the next one's first change each other.
JOINTS = {"k-": "g", "l-": "r", "p-": "b", "l-r": "ll", "l-n": "ll", "n-r": "ll", "m-r": "mn"}
JOINTS |= {"ng-r": "ngn", "k-r": "ngn", "k-n": "ngn", "k-m": "ngm", "p-r": "mn", "p-n": "mn"}
JOINTS |= {"p-m": "mm"}
SOUNDS = str.maketrans("cqgdbfvlzxjyw", "kkktppprsssiu", "h- ")


def jamo(syllable: str) -> tuple[str, str, str]:
    """A syllable's initial, vowel and final, in Latin letters; empty where it has none."""
    rest, final = divmod(ord(syllable) - ord("가"), len(FINALS))
    initial, vowel = divmod(rest, len(VOWELS))
    return INITIALS[initial].strip("-"), VOWELS[vowel], FINALS[final].strip("-")


def romanized(hangul: str, joint: str = "") -> str:
    """Syllable by syllable, as given names are: no sound changes between syllables."""
    return joint.join("".join(jamo(syllable)) for syllable in hangul).replace("lr", "ll")


def place_name(hangul: str) -> str:
    """As it is spoken: 신림 is Sillim."""
    spelt, last = "", ""
    for initial, vowel, final in map(jamo, hangul):
        spelt += JOINTS.get(f"{last}-{initial}", last + initial) + vowel
        last = final
    return (spelt + last).capitalize()


def given_name(hangul: str) -> str:
    return romanized(hangul, "-").capitalize()


def full_name(surname: str, given: str) -> str:
    return f"{SURNAMES[surname]} {given_name(given)}"


def sounds_like(hangul: str, english: str, least: float = 0.55) -> bool:
    """Whether the two have most of their sounds in common, as a name and its spelling do."""
    ours, theirs = _sounds(romanized(hangul.replace(" ", ""))), _sounds(english.lower())
    only_rhymes = ours[:1] != theirs[:1]
    return SequenceMatcher(None, ours, theirs).ratio() > least + 0.15 * only_rhymes


def _sounds(latin: str) -> str:
    # Hangul adds "eu" between consonants, and leaves out an r that no vowel follows.
    spoken = re.sub("eu|e(?=o)|a(?=e)|(?<=n)g|r(?![aeiouyr])", "", latin)
    merged = re.sub("ch|c(?=[eiy])", "s", spoken).translate(SOUNDS)
    return "".join(sound for sound, _ in groupby(merged))
