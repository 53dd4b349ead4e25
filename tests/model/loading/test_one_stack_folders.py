"""GPT-2, BERT and Llama-style folders, as other programs save them."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest
import torch
import transformers
from safetensors.torch import load_file

from headscope.model.errors import InputError
from headscope.model.loading import load
from headscope.model.loading.families import describe, memory_needed
from headscope.model.trace import size_in_bytes
from tests.oracle import LATER_ORACLE, assert_same_run, reference_model
from tests.tiny import TEXT, byte_level, edit, edit_weights, write_bert, write_gpt, write_llama


def write_roberta(folder, kind="Roberta", **settings):
    tokenizer = byte_level("Roberta", "<s> <pad> </s> <unk> <mask>".split())
    return write_bert(folder, tokenizer, kind, type_vocab_size=1, **settings)


WRITERS = {
    "gpt2": write_gpt,
    "llama": write_llama,
    "qwen2": partial(write_llama, kind="Qwen2"),
    "qwen3": partial(write_llama, kind="Qwen3", head_dim=12),
    "mistral": partial(write_llama, kind="Mistral"),
    "bert": write_bert,
    "distilbert": partial(write_bert, kind="DistilBert"),
    "roberta": write_roberta,
    "xlm-roberta": partial(write_roberta, kind="XLMRoberta"),
}
UNTIED = {"tie_word_embeddings": False}


def run(folder):
    return load(str(folder)).run("The [MASK] bit the old man.", "He ate pizza.")


def assert_runs_as_in_transformers(folder):
    loaded = load(str(folder))
    trace = loaded.run("The [MASK] bit the old man.", "He ate pizza.")
    assert_same_run(loaded, reference_model(folder), trace, tolerance=1e-5)
    return loaded.model


def copied(loaded, folder):
    return Path(shutil.copytree(loaded.name, folder, dirs_exist_ok=True))


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("gpt2", {"n_inner": 20, "activation_function": "relu", "layer_norm_epsilon": 0.1}),
        ("gpt2", {"scale_attn_weights": False, "vocab_size": 400} | UNTIED),
        ("gpt2", {"reorder_and_upcast_attn": True, "bos_token_id": 50256, "eos_token_id": 50256}),
        ("llama", {"head_dim": 6, "attention_bias": True, "tie_word_embeddings": True}),
        ("llama", {"mlp_bias": True, "num_key_value_heads": 1, "rope_theta": 50.0}),
        ("llama", {"num_key_value_heads": 4, "hidden_act": "gelu", "rms_norm_eps": 0.1}),
        ("qwen2", {"sliding_window": 4, "max_window_layers": 0}),
        ("qwen2", {"sliding_window": 4, "use_sliding_window": True, "tie_word_embeddings": True}),
        ("qwen3", {"tie_word_embeddings": True, "rope_theta": 1e6, "rms_norm_eps": 0.1}),
        ("qwen3", {"attention_bias": True, "head_dim": 6, "sliding_window": 4}),
        ("mistral", {"head_dim": 10}),
        ("bert", {"hidden_act": "relu", "layer_norm_eps": 0.1, "type_vocab_size": 3}),
        pytest.param("bert", UNTIED, marks=LATER_ORACLE),
        ("distilbert", {"activation": "relu", "sinusoidal_pos_embds": True}),
        ("roberta", {"hidden_act": "relu"}),
        ("xlm-roberta", {}),
    ],
    ids=str,
)
def test_settings(tmp_path, kind, settings):
    WRITERS[kind](tmp_path, **settings)
    model = assert_runs_as_in_transformers(tmp_path)
    matrices = [each for each in model.parameters() if each.dim() == 2]
    assert memory_needed(model.config) == sum(each.nbytes for each in matrices)


@pytest.mark.parametrize("kind", WRITERS)
def test_an_absent_key_has_transformers_default(tmp_path, kind):
    small = {"model_type": kind, "num_hidden_layers": 1, "hidden_size": 192}
    configs = []
    for stated in (small, transformers.AutoConfig.for_model(**small).to_dict()):
        (tmp_path / "config.json").write_text(json.dumps(stated))
        configs.append(describe(tmp_path, kind).config)
    assert configs[0] == configs[1]


def test_rope_theta_as_older_files_state_it(tiny_llama, tmp_path):
    edit(copied(tiny_llama, tmp_path) / "config.json", rope_parameters=None, rope_theta=7.0)
    assert assert_runs_as_in_transformers(tmp_path).config.design.rotary_base == 7


def test_a_long_rotary_context_costs_nothing_and_ends_at_a_window(tiny_llama, tmp_path):
    edit(copied(tiny_llama, tmp_path) / "config.json", max_position_embeddings=10_000_000)
    trace = run(tmp_path)
    assert memory_needed(trace.config) == memory_needed(tiny_llama.model.config)
    assert size_in_bytes(trace) + trace.position_table.nbytes < 1e6
    edit(tmp_path / "config.json", model_type="mistral", sliding_window=512)
    assert run(tmp_path).config.max_positions == 512


@pytest.mark.parametrize(
    ("kind", "head"),
    [
        ("bert", "Model"),
        ("bert", "ForPreTraining"),
        ("distilbert", "ForQuestionAnswering"),
        ("roberta", "ForSequenceClassification"),
        ("gpt2", "Model"),
        ("llama", "Model"),
    ],
)
def test_any_tasks_head_or_none(tmp_path, kind, head):
    WRITERS[kind](tmp_path, head=head, tie_word_embeddings=True)
    edit(tmp_path / "config.json", architectures=["BertForMaskedLM"])
    output = assert_runs_as_in_transformers(tmp_path).config.design.output
    assert (output == "none") == ("bert" in kind and head != "ForPreTraining")


@pytest.mark.parametrize(
    ("model", "renamed"),
    [
        ("tiny_gpt", {"transformer.wte": "lm_head"}),
        ("tiny_bert", {"bert.embeddings.word_embeddings": "cls.predictions.decoder"}),
        ("tiny_bert", {"Norm.weight": "Norm.gamma", "Norm.bias": "Norm.beta"}),
        ("tiny_bert", {"predictions.bias": "predictions.decoder.bias"}),
    ],
)
def test_a_tensor_under_another_of_its_names(request, tmp_path, model, renamed):
    loaded = request.getfixturevalue(model)
    copied(loaded, tmp_path)
    for old, new in renamed.items():
        edit_weights(
            tmp_path, lambda stored, a=old, b=new: {x.replace(a, b): stored[x] for x in stored}
        )
    assert run(tmp_path).predictions == run(loaded.name).predictions


def test_an_old_gpt2_file_with_its_stored_masks(tiny_gpt, tmp_path):
    safe = copied(tiny_gpt, tmp_path) / "model.safetensors"
    masks = {
        "h.0.attn.bias": torch.ones(1, 1, 4, 4).byte(),
        "h.0.attn.masked_bias": torch.tensor(-1e4),
    }
    old_format = {"_use_new_zipfile_serialization": False}
    torch.save(load_file(safe) | masks, tmp_path / "pytorch_model.bin", **old_format)
    safe.unlink()
    assert run(tmp_path).predictions == run(tiny_gpt.name).predictions


def test_a_table_of_segments_may_be_zero(tiny_bert, tmp_path):
    copied(tiny_bert, tmp_path)
    edit_weights(
        tmp_path, lambda stored: {key: x * 0 if "type" in key else x for key, x in stored.items()}
    )
    assert_runs_as_in_transformers(tmp_path)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_shards_in_half_precision(tiny_llama, tmp_path, dtype):
    (copied(tiny_llama, tmp_path) / "model.safetensors").unlink()
    reference_model(tiny_llama.name).to(dtype).save_pretrained(tmp_path, max_shard_size="30KB")
    assert_runs_as_in_transformers(tmp_path)
    expected, index = run(tmp_path).predictions, tmp_path / "model.safetensors.index.json"

    for shard in tmp_path.glob("*.safetensors"):
        old_format = {"_use_new_zipfile_serialization": torch.__version__ >= "2.10"}
        torch.save(load_file(shard), shard.with_suffix(".bin"), **old_format)
    listed = index.read_text().replace(".safetensors", ".bin")
    index.rename(tmp_path / "pytorch_model.bin.index.json").write_text(listed)
    assert run(tmp_path).predictions == expected
    shard.with_suffix(".bin").unlink()
    with pytest.raises(InputError, match=f"has no {shard.stem}.bin"):
        run(tmp_path)


@pytest.mark.parametrize("shard", ["../model.safetensors", "{}/model.safetensors", "a\\b.bin", 3])
def test_a_shard_cannot_lie_in_another_folder(tiny_gpt, tmp_path, shard):
    folder = copied(tiny_gpt, tmp_path / "inner")
    (folder / "model.safetensors").rename(tmp_path / "model.safetensors")
    edit(folder / "model.safetensors.index.json", weight_map={"a": str(shard).format(tmp_path)})
    with pytest.raises(InputError, match="own folder"):
        load(str(folder))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda tensor: tensor.to(torch.int8), "quantised"),
        (lambda tensor: tensor.index_fill(-1, torch.tensor(3), torch.nan), "not all numbers"),
        (lambda tensor: tensor[1:], "shape"),
    ],
)
def test_weights_that_cannot_be_used(tiny_gpt, tmp_path, change, cause):
    copied(tiny_gpt, tmp_path)
    key = "transformer.h.1.attn.c_attn.weight"
    edit_weights(tmp_path, lambda stored: stored | {key: change(stored[key])})
    with pytest.raises(InputError, match=cause):
        load(str(tmp_path))


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("gpt2", {"scale_attn_by_inverse_layer_idx": True}),
        ("gpt2", {"add_cross_attention": True}),
        ("gpt2", {"pruned_heads": {"0": [1]}}),
        ("gpt2", {"auto_map": {"AutoModelForCausalLM": "own." + "Code" * 40}}),
        ("bert", {"is_decoder": True}),
        ("bert", {"position_embedding_type": "relative_key"}),
        ("roberta", {"add_cross_attention": True}),
        ("llama", {"rope_scaling": {"factor": 8.0, "rope_type": "llama3"}}),
        ("llama", {"rope_scaling": {"type": "linear", "factor": 2.0}}),
        ("llama", {"rope_parameters": {"rope_type": "yarn", "rope_theta": 1e4}}),
        ("llama", {"rope_parameters": {"partial_rotary_factor": 0.5}}),
        ("llama", {"partial_rotary_factor": 0.5}),
        ("llama", {"rope_interleaved": True}),
        ("llama", {"rope_theta": 0}),
        ("llama", {"is_causal": False}),
        ("llama", {"num_key_value_heads": 5}),
        ("llama", {"head_dim": 7}),
        ("llama", {"quantization_config": {"quant_method": "gptq", "bits": 4}}),
        ("t5", {"quantization_config": {"load_in_8bit": True}}),
        ("mistral", {"sliding_window": 16}),
        ("qwen2", {"sliding_window": 16, "use_sliding_window": True}),
        ("qwen3", {"sliding_window": 16, "use_sliding_window": True}),
        ("qwen2", {"layer_types": ["chunked_attention"]}),
    ],
    ids=str,
)
def test_a_setting_that_we_lack_is_refused_by_name_from_config_json_alone(tmp_path, kind, settings):
    edit(tmp_path / "config.json", model_type=kind, **settings)
    with pytest.raises(InputError, match=f"its {next(iter(settings))}.* does not implement"):
        load(str(tmp_path))


def test_opening_a_model_draws_no_random_weights(tiny_gpt):
    before = torch.get_rng_state()
    assert load(tiny_gpt.name).run(TEXT).predictions == tiny_gpt.run(TEXT).predictions
    assert torch.equal(torch.get_rng_state(), before)
