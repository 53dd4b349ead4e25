"""Folders as other programs save them. Each runs as it does in transformers."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModelForSeq2SeqLM

from headscope.model.bundled import CHECKPOINTS
from headscope.model.loading import load
from headscope.model.loading.families import families
from headscope.model.text_model import ids_of
from headscope.viz.server.batching import guess_translations
from tests.oracle import LATER_ORACLE, assert_same_run, ids, reference_model
from tests.tiny import edit, edit_weights

SIZE, START = 8315, 8314  # of en-de's vocabulary, which these models borrow
SHAPES = {
    "t5": {"d_kv": 4, "d_ff": 24, "num_layers": 1, "num_heads": 2, "decoder_start_token_id": 0},
    "marian": {"pad_token_id": START, "decoder_start_token_id": START, "forced_eos_token_id": None}
    | {
        f"{side}_{size}": value
        for side in ("encoder", "decoder")
        for size, value in {"layers": 1, "attention_heads": 2, "ffn_dim": 24}.items()
    },
}
PREFIXES = {"t5": "", "marian": "model."}
TEXT = "I know that he ate an apple yesterday."


def write_folder(folder, family, **settings):
    settings = {"vocab_size": SIZE, "d_model": 16} | SHAPES[family] | settings
    torch.manual_seed(0)
    model = AutoModelForSeq2SeqLM.from_config(AutoConfig.for_model(family, **settings))
    for name, tensor in model.requires_grad_(False).named_parameters():
        if "embed_positions" not in name:
            tensor.add_(torch.randn_like(tensor) * 0.2)
    model.save_pretrained(folder)
    for file in ("source.spm", "target.spm", "vocab.json"):
        shutil.copy(CHECKPOINTS / "en-de" / file, folder)
    shutil.copy(folder / "source.spm", folder / "spiece.model")
    # Only what was asked for, so that every other key is absent.
    (folder / "config.json").write_text(json.dumps(settings | {"model_type": family}))
    (folder / "generation_config.json").unlink()


def assert_runs_as_in_transformers(folder):
    translator = load(str(folder))
    assert_same_run(translator, reference_model(folder), translator.run(TEXT, "Ich weiß es."))


@pytest.mark.parametrize("family", SHAPES)
@LATER_ORACLE
def test_defaults_and_aliases_are_those_of_transformers(family):
    theirs, ours = AutoConfig.for_model(family), families()[family]
    # transformers has no start token for T5 unless a file states one.
    assert ours.defaults == {key: getattr(theirs, key, 0) for key in ours.defaults}
    assert ours.aliases == theirs.attribute_map


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("marian", {}),
        pytest.param("marian", {"tie_word_embeddings": False}, marks=LATER_ORACLE),
        ("marian", {"activation_function": "gelu_fast", "decoder_vocab_size": None}),
        pytest.param("marian", {"hidden_size": 8, "num_hidden_layers": 2}, marks=LATER_ORACLE),
        ("t5", {}),
        ("t5", {"dense_act_fn": "silu"}),
        ("t5", {"is_gated_act": True, "dense_act_fn": "gelu_python"}),
        ("t5", {"feed_forward_proj": "gated-gelu", "dense_act_fn": "gelu"}),
        ("t5", {"feed_forward_proj": "gated-gelu", "is_gated_act": False}),
        ("t5", {"tie_word_embeddings": None, "num_decoder_layers": None, "eos_token_id": None}),
        pytest.param("t5", {"tie_word_embeddings": False}, marks=LATER_ORACLE),
        ("t5", {"scale_decoder_outputs": False, "head_dim": 6}),
    ],
    ids=str,
)
def test_settings(tmp_path, family, settings):
    write_folder(tmp_path, family, **settings)
    assert_runs_as_in_transformers(tmp_path)


@pytest.mark.parametrize("family", SHAPES)
@pytest.mark.parametrize("spelling", ["encoder.embed_tokens", "decoder.embed_tokens", "lm_head"])
def test_a_tied_matrix_under_any_of_its_names(tmp_path, family, spelling):
    write_folder(tmp_path, family)
    name = spelling if spelling == "lm_head" else PREFIXES[family] + spelling
    renamed = {f"{PREFIXES[family]}shared.weight": f"{name}.weight"}
    expected = load(str(tmp_path)).run(TEXT, "Ich weiß es.").predictions
    edit_weights(tmp_path, lambda stored: {renamed.get(key, key): stored[key] for key in stored})
    assert load(str(tmp_path)).run(TEXT, "Ich weiß es.").predictions == expected
    assert_runs_as_in_transformers(tmp_path)


@pytest.mark.parametrize("family", SHAPES)
@pytest.mark.parametrize("side", ["encoder", "decoder"])
def test_an_embedding_that_was_trained_apart(tmp_path, family, side):
    write_folder(tmp_path, family)
    own = {f"{PREFIXES[family]}{side}.embed_tokens.weight": torch.randn(SIZE, 16)}
    edit_weights(tmp_path, lambda stored: stored | own)
    assert_runs_as_in_transformers(tmp_path)


@pytest.mark.parametrize(
    ("family", "part"),
    [
        ("marian", "out_proj.weight"),
        ("t5", "wo.weight"),
        ("t5", "relative_attention_bias"),
        ("t5", "layer.1.layer_norm"),
    ],
)
def test_a_part_that_was_pruned_to_zero(tmp_path, family, part):
    write_folder(tmp_path, family)
    edit_weights(
        tmp_path, lambda stored: {key: x * 0 if part in key else x for key, x in stored.items()}
    )
    assert_runs_as_in_transformers(tmp_path)


def test_a_marian_model_saved_without_its_output_layer(tmp_path):
    write_folder(tmp_path, "marian")
    reference_model(tmp_path).model.save_pretrained(tmp_path)
    assert_runs_as_in_transformers(tmp_path)


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(CHECKPOINTS / "en-de", tmp_path, dirs_exist_ok=True)
    return tmp_path


def generated(folder, source, **options):
    options |= {"max_new_tokens": 40, "renormalize_logits": True}
    return reference_model(folder).generate(ids_of(source), **options)[0, 1:].tolist()


def test_a_token_ruled_out_by_minus_infinity(folder, en_de):
    source, usual = en_de.read(TEXT), ids(en_de.translate(TEXT))
    bias = load_file(folder / "model.safetensors")["final_logits_bias"].clone()
    bias[0, usual[0]] = -torch.inf
    edit_weights(folder, lambda stored: stored | {"final_logits_bias": bias})
    assert ids(load(str(folder)).translate(TEXT)) == generated(folder, source) != usual


def test_a_decoder_that_starts_from_the_end_token_still_ends(folder):
    edit(folder / "generation_config.json", decoder_start_token_id=0, bad_words_ids=None)
    translator = load(str(folder))
    assert ids(translator.translate(TEXT)) == generated(folder, translator.read(TEXT))


def test_what_transformers_can_do_without(folder, en_de):
    (folder / "generation_config.json").write_text("{")
    vocabulary = (folder / "vocab.json").read_text(encoding="utf-8")
    (folder / "vocab.json").write_text(vocabulary.replace("<pad>", "<s>"), encoding="utf-8")
    trace = load(str(folder)).run(TEXT)
    assert ids(trace.predicted_tokens) == generated(folder, en_de.read(TEXT))
    assert trace.decoder.tokens[0].role == "start"


@pytest.mark.parametrize(("file", "order"), [("config.json", 1), ("generation_config.json", -1)])
def test_every_way_of_decoding_stops_at_any_end_token(folder, en_de, file, order):
    comma = en_de.target_tokenizer.vocabulary[","]
    edit(folder / file, eos_token_id=[0, comma][::order])
    if file == "config.json":
        (folder / "generation_config.json").unlink()
    translator, texts = load(str(folder)), [TEXT, "Yes, I am tired.", "I am tired."]
    sources = [translator.read(text) for text in texts]
    expected = [generated(folder, source) for source in sources]

    assert sources == [en_de.read(text) for text in texts]  # a typed comma stays text
    assert {each[-1] for each in expected} == {0, comma}
    assert [ids(translator.translate(text)) for text in texts] == expected
    assert guess_translations(translator.model, sources) == expected
    assert (
        ids(translator.run(TEXT, forced=ids(en_de.translate(TEXT))).predicted_tokens) == expected[0]
    )
    for text, source in zip(texts, sources, strict=True):
        assert translator.translate(text)[-1].role == "end"
        search = translator.search(source, 4)
        assert list(search.finished[0].ids) == generated(folder, source, num_beams=4)
        for beam in search.finished:
            assert [token.role == "end" for token in beam.tokens].index(True) == len(beam.ids) - 1


def test_t5_stops_at_any_end_token(tmp_path):
    write_folder(tmp_path, "t5", tie_word_embeddings=False)
    edit_weights(tmp_path, lambda stored: stored | {"lm_head.weight": torch.randn(SIZE, 16)})
    usual = ids(load(str(tmp_path)).translate(TEXT))
    edit(tmp_path / "config.json", eos_token_id=[1, usual[2]])
    translator = load(str(tmp_path))
    written = translator.translate(TEXT)
    assert ids(written) == generated(tmp_path, translator.read(TEXT))
    assert len(written) <= 3
    assert written[-1].role == "end"
