import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from model_store.placeholders import PLACEHOLDERS
from model_store.tokenizers.subword import END, START, UNKNOWN


@given(
    st.text(st.characters(exclude_categories=["Cs", "Cc", "Z", "M"], exclude_characters="▁‘’“”"))
)
def test_any_text_is_written_back_and_none_is_unknown(model, text):
    tokenizer = model.tokenizer
    assert UNKNOWN not in tokenizer.encode_source(text).ids
    decoded = tokenizer.decode(tokenizer.encode_target(text).ids)
    assert decoded.text == " ".join(unicodedata.normalize("NFKC", text).split())
    assert all(0 <= start <= end <= len(decoded.text) for start, end in decoded.spans)


def test_text_that_spells_a_special_token_stays_text(model):
    ids = model.tokenizer.encode_source("<s> 끝 </s> <0x41>").ids
    assert (ids.count(START), ids.count(END)) == (1, 1)


def test_a_placeholder_is_one_token_whatever_is_attached(model):
    tokens = model.tokenizer.encode_source(f"그{PLACEHOLDERS[3]}에서")
    assert (1, 2) in tokens.spans
