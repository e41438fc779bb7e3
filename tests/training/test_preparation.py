import re
from random import Random

import pytest
import torch
from transformers import BertConfig, BertModel

from model_store.files.pairs import Pair, read_pairs
from model_store.placeholders import PLACEHOLDER
from model_store.romanization import SURNAMES, given_name, place_name
from model_store.tokenizers.subword import unigram
from model_store.transformer import TransformerConfig
from training.aligned import Aligned, phrases
from training.corpus import SAMPLE, load_corpus
from training.examples import NO_LINK, Example, Examples
from training.prepare import aligned_pairs, varied
from training.pretrained import pieces_of, start_from
from training.recipe import Data
from training.subwords import subword_tokenizer
from training.swaps import Lexicon
from training.variants import variant


@pytest.fixture(scope="module")
def sample():
    """The sample corpus, aligned: each pair with its Korean morphemes."""
    return aligned_pairs(next(read_pairs([SAMPLE])).pairs)


@pytest.mark.parametrize(
    ("english", "korean"), [("school", "학교"), ("friend", "친구"), ("coffee", "커피")]
)
def test_words_are_linked_to_their_translations(sample, english, korean):
    linked = [
        pair.source[slice(*source)]
        for pair, _ in sample
        for source, target in pair.links
        if pair.target[slice(*target)] == english and korean in pair.source
    ]
    assert len(linked) > 10
    assert sum(korean in word for word in linked) > 0.9 * len(linked)


def test_variants_keep_their_links_and_placeholders_in_step(sample):
    random, swapped = Random(0), 0
    for (pair, words), (previous, _) in zip(sample[1:], sample, strict=False):
        changed = variant(pair, words, previous, random)
        assert sorted(PLACEHOLDER.findall(changed.source)) == sorted(
            PLACEHOLDER.findall(changed.target)
        )
        for source, target in changed.links:
            left, right = changed.source[slice(*source)], changed.target[slice(*target)]
            assert right.strip() == right != ""
            assert not PLACEHOLDER.fullmatch(right) or left == right
        swapped += bool(PLACEHOLDER.search(changed.source))
    assert swapped > 1000


def test_a_swapped_noun_leaves_its_particle_and_article(sample):
    found = {
        (pair.source[slice(*phrase.source)], pair.target[slice(*phrase.target)])
        for pair, words in sample
        for phrase in phrases(pair, words)
    }
    assert ("도서관", "library") in found
    assert not any(english.lower().startswith(("the ", "a ")) for _, english in found)


@pytest.mark.parametrize(
    ("hangul", "latin"), [("서연", "Seo-yeon"), ("철수", "Cheol-su"), ("은빛", "Eun-bit")]
)
def test_given_names_are_romanised(hangul, latin):
    assert given_name(hangul) == latin


@pytest.mark.parametrize(
    ("hangul", "latin"),
    [("통영", "Tongyeong"), ("종로", "Jongno"), ("왕십리", "Wangsimni"), ("설악", "Seorak")],
)
def test_places_are_romanised_as_they_are_spoken(hangul, latin):
    assert place_name(hangul) == latin


def test_a_swapped_name_is_romanised_and_fits_its_particle():
    pairs = aligned_pairs([Pair("어제 김민준을 만났다.", "I met Kim Min-joon yesterday.")])
    lexicon = Lexicon(pairs, Random(0))
    forms = {(p.source, p.target) for p in (lexicon.swapped(*pairs[0]) for _ in range(100))}
    assert len(forms) > 40
    for korean, english in forms - {(pairs[0][0].source, pairs[0][0].target)}:
        surname, given = re.fullmatch("어제 (.+)(..)을 만났다.", korean).groups()
        assert english == f"I met {SURNAMES[surname]} {given_name(given)} yesterday."
        assert (ord(given[-1]) - ord("가")) % 28  # 을 follows a final consonant


def test_nouns_and_numbers_are_swapped_on_both_sides(sample):
    entries = {"학교": "school", "우유": "milk", "오리": "duck", "여우": "fox", "연필": "pencil"}
    lexicon = Lexicon(aligned_pairs([Pair(*entry) for entry in entries.items()]), Random(0))
    nouns = numbers = 0
    for pair, words in sample * 3:
        new = lexicon.swapped(pair, words)
        for korean, english in entries.items():
            if korean in new.source and korean not in pair.source and english not in pair.target:
                assert english in new.target
                nouns += 1
        added = [
            set(re.findall(r"\d+", after)) - set(re.findall(r"\d+", before))
            for before, after in ((pair.source, new.source), (pair.target, new.target))
        ]
        assert added[0] == added[1]
        numbers += len(added[0])
    assert nouns > 3
    assert numbers > 10


def test_a_pair_shares_its_weight_with_its_forms(sample):
    data = Data(tokenizer="subwords", variant_share=1)
    forms = list(varied(sample[1000:1200], [1.5] * 200, data, Random(0)))
    assert len(forms) > 500
    assert sum(weight for _, weight in forms) == pytest.approx(300)


def test_template_variables_are_trained_as_placeholders():
    pairs = [Pair("{all}개 중 {done}개", "{done} of {all}"), Pair("{a}님", "Dear {b}")]
    data = Data(tokenizer="subwords")
    (hidden, _), (unmatched, _) = varied(aligned_pairs(pairs), [1, 1], data, Random(0))
    assert (hidden.source, hidden.target) == ("\ue000개 중 \ue001개", "\ue001 of \ue000")
    assert {((0, 1), (5, 6)), ((5, 6), (0, 1))} <= set(hidden.links)
    assert unmatched == Aligned(*pairs[1], unmatched.links)


def test_a_pass_follows_the_weights_in_bounded_batches():
    lengths = Random(0).choices(range(2, 40), k=3000)
    examples = Examples.of(
        Example([1] * n, [1] * n, [NO_LINK] * n, [2, 0.25, 0][i % 3]) for i, n in enumerate(lengths)
    )
    plan = examples.plan(seed=0, max_pairs=32, max_tokens=600)
    counts = torch.cat(plan).bincount(minlength=3000).view(-1, 3).sum(0).tolist()
    assert counts == [2000, pytest.approx(250, abs=40), 0]
    padded = [len(rows) * examples.lengths[rows].amax(0).sum() for rows in plan]
    assert max(padded) <= 600
    assert max(map(len, plan)) == 32
    assert sum(padded) < 1.05 * examples.lengths[torch.cat(plan)].sum()


def test_no_held_out_source_is_trained_on():
    corpus = load_corpus([SAMPLE, SAMPLE], Data(tokenizer="words"), 0, print)
    assert len(corpus.held_out) == 500
    assert not {pair.source for pair in corpus.held_out} & {pair.source for pair in corpus.pairs}


@torch.no_grad()
def test_the_encoder_starts_as_the_pretrained_one(tmp_path):
    theirs = unigram(dict.fromkeys(["▁", "▁사과", "를", "▁unused", "▁apple", "s"], -1.0))
    theirs.save(str(tmp_path / "tokenizer.json"))
    sizes = {
        "hidden_size": 16,
        "num_attention_heads": 2,
        "intermediate_size": 32,
        "layer_norm_eps": 1e-5,
    }
    bert = BertModel(
        BertConfig(vocab_size=theirs.get_vocab_size(), num_hidden_layers=3, **sizes)
    ).eval()
    bert.save_pretrained(tmp_path)

    tokenizer = subword_tokenizer(["사과를"], ["apples"], 8, pieces_of(str(tmp_path)))
    assert tokenizer.source.token_to_id("▁unused") is None
    source, target = tokenizer.sizes
    network = TransformerConfig(
        source_vocabulary=source,
        target_vocabulary=target,
        width=16,
        heads=2,
        feed_forward=32,
        encoder_layers=2,
    ).build()
    start_from(str(tmp_path), network, tokenizer)
    states = network.source_embeddings(torch.tensor([tokenizer.encode_source("사과를").ids]))
    for layer in network.encoder:
        states = layer(states, torch.tensor(False))
    expected = bert(torch.tensor([[0, *theirs.encode("사과를").ids, 2]]), output_hidden_states=True)
    torch.testing.assert_close(states, expected.hidden_states[2])


def test_a_word_is_swapped_in_with_the_gloss_seen_most_and_that_often():
    entries = [("연고", "cause"), *[("연고", "ointment")] * 3, ("오리", "duck"), ("오리", "canard")]
    lexicon = Lexicon(aligned_pairs([Pair(*entry) for entry in entries]), Random(0))
    assert lexicon.nouns == [("연고", "ointment")] * 3 + [("오리", "duck")]
