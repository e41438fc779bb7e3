"""A small Marian model, built and briefly trained by `transformers`."""

import json
import random

import sentencepiece
import torch

from tests.support import TINY_PAIRS

PAIRS = [*TINY_PAIRS, *[("감사합니다.", "Thank you."), ("물 좀 주세요.", "Water, please.")] * 8]


def build_marian(folder):
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    folder.mkdir()
    pieces = set()
    for side, texts in zip(("source", "target"), zip(*PAIRS, strict=True), strict=True):
        with (folder / f"{side}.spm").open("wb") as file:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter([*texts, "X Y 0123456789"]),
                model_writer=file,
                vocab_size=90,
                hard_vocab_limit=False,
                character_coverage=1,
                minloglevel=2,
            )
        cutter = sentencepiece.SentencePieceProcessor(str(folder / f"{side}.spm"))
        pieces |= {cutter.id_to_piece(id_) for id_ in range(3, len(cutter))}
    # As in OPUS-MT, the model's ids have nothing to do with SentencePiece's.
    ordered = ["</s>", "<unk>", *random.Random(0).sample(sorted(pieces), len(pieces)), "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({p: id_ for id_, p in enumerate(ordered)}))
    files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    tokenizer = MarianTokenizer(*files, source_lang="kor", target_lang="eng")

    pad = len(ordered) - 1
    torch.manual_seed(0)
    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 96}
    config = MarianConfig(
        **{
            f"{stack}_{name}": size
            for stack in ("encoder", "decoder")
            for name, size in sizes.items()
        },
        vocab_size=len(ordered),
        d_model=48,
        activation_function="swish",
        scale_embedding=True,
        max_position_embeddings=512,
        dropout=0.0,
        init_std=0.08,
        pad_token_id=pad,
        decoder_start_token_id=pad,
        eos_token_id=0,
        forced_eos_token_id=0,
    )
    model = MarianMTModel(config)
    model.final_logits_bias.normal_(std=0.5)
    optimizer = torch.optim.Adam([p for p in model.parameters() if p.requires_grad], 3e-3)
    for step in range(400):
        optimizer.param_groups[0]["lr"] = 3e-3 * min(1, (step + 1) / 20, 2 - step / 200)
        korean, english = zip(*random.Random(step).sample(PAIRS, 16), strict=True)
        batch = tokenizer(
            list(korean), text_target=list(english), padding=True, return_tensors="pt"
        )
        batch["labels"][batch["labels"] == pad] = -100
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
        model.model.shared.weight.data[pad] = 0
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    (folder / "README.md").write_text("---\nlicense: apache-2.0\n---\n")
    return folder
