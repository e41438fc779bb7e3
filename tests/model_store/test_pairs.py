import csv
import gzip
import io
import json
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model_store.errors import OmgimError
from model_store.files.pairs import read_pairs
from model_store.files.text import decode
from training.corpus import SAMPLE

PAIRS = [
    ("안녕, 톰.", "Hi, Tom."),
    ('"가자!" 그가 말했다.', '"Go!" he said.'),
    ("네; 좋아요", "Yes; good"),
]
SWAPPED = [(english, korean) for korean, english in PAIRS]


def written(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


def raw(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.create_sheet("Notes", 0).append(["Exported", 2024])
    book.save(content)
    return content.getvalue()


def read(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_pairs([folder / name for name in files]))


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": written([("ko", "en"), *PAIRS])},
        {"a.CSV": written([("English", " KOREAN"), *SWAPPED], ";").encode("cp949")},
        {
            "a.csv": written([("말뭉치",), (), ("원문", "번역문"), *PAIRS, ("", "")]).encode(
                "utf-8-sig"
            )
        },
        {"a.csv": written(SWAPPED, quoting=csv.QUOTE_ALL)},
        {"a.tsv": raw(PAIRS)},
        {"a.tsv": unicodedata.normalize("NFD", raw([("원문", "번역문"), *PAIRS]))},
        {"a.txt": written([("ko", "en"), *PAIRS], "\t").encode("utf-16")},
        {"a.tsv.gz": gzip.compress(raw(PAIRS).encode())},
        {
            "kor.txt": raw(
                (*pair, "CC-BY 2.0 (France) Attribution: tatoeba.org") for pair in SWAPPED
            )
        },
        {"a.tsv": raw((str(number), *pair) for number, pair in enumerate(PAIRS))},
        {"a.jsonl": "\n\n".join(json.dumps({"id": 1, "EN": e, "ko": k}) for k, e in PAIRS)},
        {"a.jsonl": "\r\n".join(json.dumps({"translation": {"en": e, "ko": k}}) for k, e in PAIRS)},
        {
            "a.xlsx": workbook(
                [("AI Hub",), ("SID", "원문", "번역문"), *((1, *p) for p in PAIRS), ()]
            )
        },
        {
            "a.en": "\r\n".join(e for _, e in PAIRS),
            "a.ko": raw((k,) for k, _ in PAIRS).encode("cp949"),
        },
    ],
    ids=lambda files: "+".join(files),
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(tmp_path, files):
    (file,) = read(tmp_path, files)
    assert file.pairs == PAIRS


def test_what_is_skipped_is_reported_with_its_line(tmp_path):
    (file,) = read(
        tmp_path, {"a.csv": written([("ko", "en"), *PAIRS, ("빈칸", ""), ("가", "a", "b")])}
    )
    assert file.pairs == PAIRS
    assert [line.partition(": ")[2] for line in file.report()] == [
        "skipped 1 (first at line 5): one side is empty",
        "skipped 1 (first at line 6): more cells than the other rows",
    ]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.ko": "가\n나\n다\n", "a.en": "a\nb\n"}, "has 3 lines but .* has 2"),
        ({"a.ko": "가\n나\n"}, "must come in twos"),
        ({"a.tsv": raw((*pair, "Another one") for pair in PAIRS)}, "columns 2 and 3 could each be"),
        ({"a.tsv": raw([("ko", "en"), *SWAPPED])}, "no Korean on the Korean side"),
        ({"a.csv": 'ko,en\n"열린,open\n가,a\n'}, "broken quoting"),
        ({"a.jsonl": '{"ko": "가", "en": "a"}\n{'}, "line 2: not JSON"),
        ({"a.xlsx": "text"}, "not an xlsx"),
        ({"a.tsv.gz": gzip.compress(raw(PAIRS).encode())[:-9]}, "cannot read"),
        ({"a.csv": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\xff\xfe"}, "binary"),
        ({"a.csv": ""}, "no Korean-English pairs"),
    ],
)
def test_ambiguous_or_broken_input_is_refused_with_the_cause(tmp_path, files, cause):
    with pytest.raises(OmgimError, match=cause):
        read(tmp_path, files)


def test_line_aligned_files_that_slip_are_refused(tmp_path):
    (sample,) = read_pairs([SAMPLE])
    korean, english = map(list, zip(*sample.pairs[::11], strict=True))
    assert read(tmp_path, {"a.ko": "\n".join(korean), "a.en": "\n".join(english)})[0].pairs
    english.append(english.pop(120))
    with pytest.raises(OmgimError, match="out of step"):
        read(tmp_path, {"a.ko": "\n".join(korean), "a.en": "\n".join(english)})


CELL = st.text("가나 ab,;\"'", max_size=8)


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_writes_is_read_back(tmp_path_factory, cells, separator):
    pairs = [(" ".join(f"{k}한".split()), " ".join(f"{e}{'x' * 9}".split())) for k, e in cells]
    files = {"a.csv": written([("ko", "en"), *pairs], separator)}
    assert read(tmp_path_factory.mktemp("cells"), files)[0].pairs == pairs


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp949", "utf-16"])
@pytest.mark.parametrize(
    "text", ["안녕하세요.\n", "똠방각하 test 123\r\n", "<p>네</p>", "Plain text.\n", "", "뷁"]
)
def test_every_common_encoding_gives_the_same_text(text, encoding):
    assert decode(text.encode(encoding), "file") == text
