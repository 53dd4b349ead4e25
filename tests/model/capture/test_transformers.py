"""Tiny random models of many families, against their own eager attention."""

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from headscope import InputError, capture, load, show
from tests.oracle import assert_alike
from tests.tiny_families import IDS, OTHER_IDS, PIXELS, built, eager_weights

DECODERS = "gpt2 llama qwen3 mistral gemma2 mixtral gpt_neox bloom gpt_oss".split()
ENCODERS = "bert modernbert albert deberta-v2".split()
BOTH = "bart t5".split()


def assert_same(trace, wanted):
    assert trace.kinds == (*wanted,)
    for kind, weights in wanted.items():
        assert_alike(trace.weights(kind), weights, atol=2e-5)


def each_way(family):
    """The model as it is loaded by default, and with attention written by hand; both training."""
    return [built(family, way).train() for way in (None, "eager")]


@pytest.mark.parametrize("family", [*DECODERS, *ENCODERS])
def test_one_stack_alone_and_padded_on_either_side(family):
    kind = "decoder" if family in DECODERS else "encoder"
    mask = torch.tensor([[1] * 7, [1] * 5 + [0] * 2, [0] * 3 + [1] * 4])
    batch = {"input_ids": IDS.expand(3, -1), "attention_mask": mask}
    models = each_way(family)
    for model in models:
        trace = capture(model, IDS)
        assert_same(trace, {kind: eager_weights(family, input_ids=IDS)["attentions"][:, 0]})
        assert [note.name for note in trace.notes] == ["found"]
    whole = eager_weights(family, **batch)["attentions"]
    for model in models:
        for item, real in enumerate(mask.bool().numpy()):
            wanted = whole[:, item][:, :, real][..., real]
            assert_same(capture(model, batch, item=item), {kind: wanted})


@pytest.mark.parametrize("family", BOTH)
@pytest.mark.parametrize("target", [OTHER_IDS, OTHER_IDS[:, :4], OTHER_IDS[:, :1], IDS])
def test_three_kinds_are_told_apart_at_any_length(family, target):
    inputs = {"input_ids": IDS, "decoder_input_ids": target}
    found = eager_weights(family, **inputs)
    wanted = {kind: found[f"{kind}_attentions"][:, 0] for kind in ("encoder", "decoder", "cross")}
    for model in each_way(family):
        assert_same(capture(model, inputs), wanted)


def test_a_softmax_over_the_vocabulary_is_passed_over():
    model = built("gpt2", head="ForCausalLM")
    trace = capture(lambda ids: model(ids).logits.softmax(-1), IDS)
    assert trace.weights("decoder").shape == (2, 4, 7, 7)
    assert [note.name for note in trace.notes] == ["found"]


def test_a_function_may_take_text():
    model = built("bart")

    def translate(text):
        source, target = (torch.tensor([[*each.encode()]]) % 50 for each in text.split())
        return model(input_ids=source, decoder_input_ids=target)

    assert capture(translate, "abcd efgh").kinds == ("encoder", "decoder", "cross")


@pytest.mark.parametrize("family", ["gpt2", "bart"])
def test_generating_is_told_to_run_one_pass(family):
    model = built(family, head="ForCausalLM" if family == "gpt2" else "ForSeq2SeqLM")
    with pytest.raises(InputError, match="once on the whole text"):
        capture(model.generate, {"input_ids": IDS, "max_new_tokens": 3, "min_new_tokens": 3})


def test_a_model_of_two_towers_is_asked_which():
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2}
    sizes["num_attention_heads"] = 2
    vision = sizes | {"image_size": 16, "patch_size": 4}
    model = transformers.CLIPModel(transformers.CLIPConfig(text_config=sizes, vision_config=vision))
    inputs = {"input_ids": IDS, "pixel_values": PIXELS[..., :16]}
    with pytest.raises(InputError, match="several sizes"):
        capture(model, inputs)
    text = capture(model, inputs, [*"abcdefg"])
    assert_same(text, {"decoder": capture(model.text_model, IDS).weights("decoder")})
    assert "(17)" in str(text.notes[0])
    assert capture(model, inputs, image=PIXELS[..., :16]).weights("encoder").shape == (2, 2, 17, 17)


@pytest.mark.parametrize(
    ("family", "first"), [("vit", 1), ("deit", 2), ("dinov2_with_registers", 5), ("yolos", 1)]
)
def test_each_patch_is_where_the_model_read_it(family, first):
    model = built(family)
    trace = capture(model, PIXELS, image=PIXELS)
    assert_same(trace, {"encoder": eager_weights(family, pixel_values=PIXELS)["attentions"][:, 0]})
    patches = trace.patches
    assert (patches.rows, patches.columns, patches.first) == (4, 6, first)
    # Paint the patch in row 3 and column 2: only its own token's embedding changes.
    painted = PIXELS.clone()
    painted[..., 8:12, 4:8] = 5
    [changed] = (model.embeddings(painted) != model.embeddings(PIXELS))[0].any(-1).nonzero()
    assert trace.source[changed].text == "3,2"


def test_the_picture_is_what_the_model_saw(tmp_path):
    rows, columns = np.indices((32, 96))
    wide = np.stack([rows * 8, abs(columns - 48) * 5, columns % 48 * 5], -1).astype(np.uint8)
    Image.fromarray(wide).save(tmp_path / "wide.png")

    def read(pixels):
        small = np.array(Image.fromarray(pixels).resize((24, 16)))
        inputs = torch.tensor(small).permute(2, 0, 1)[None] / 127.5 - 1
        return capture(built("vit"), inputs, image=tmp_path / "wide.png"), small

    squeezed, _ = read(wide)
    assert (squeezed.patches.pixels == Image.fromarray(wide).resize((96, 64))).all()
    cropped, seen = read(wide[:, 24:72])
    assert cropped.notes[0].name == "model_input"
    assert np.corrcoef(cropped.patches.pixels.ravel(), seen.ravel())[0, 1] > 0.999


@pytest.mark.parametrize(
    ("family", "inputs", "image", "cure"),
    [
        ("vit_mae", PIXELS, PIXELS, "drops or shuffles patches"),
        ("swin", PIXELS, None, "windows"),
        ("bert", IDS, PIXELS, "leave image= out"),
        ("vit", PIXELS, "no-such-file.png", "cannot be opened"),
        ("vit", PIXELS, True, "must be one Pillow image"),
    ],
)
def test_what_cannot_be_laid_over_a_picture_is_refused(family, inputs, image, cure):
    with pytest.raises(InputError, match=cure):
        capture(built(family), inputs, image=image)


def test_load_points_here_for_an_architecture_that_it_lacks(tmp_path):
    built("bloom").save_pretrained(tmp_path)
    with pytest.raises(InputError, match=r"model_type is bloom; .* headscope\.capture"):
        load(str(tmp_path))


def opened(name, **settings):
    try:
        return transformers.AutoModel.from_pretrained(name, **settings)
    except OSError as error:
        pytest.skip(str(error))


@pytest.mark.slow
def test_the_published_vision_transformer():
    name = "google/vit-base-patch16-224"
    image = Image.effect_mandelbrot((320, 240), (-2, -1, 1, 1), 50).convert("RGB")
    model = opened(name)
    inputs = {"pixel_values": torch.tensor(np.array(image.resize((224, 224)))) / 127.5 - 1}
    inputs["pixel_values"] = inputs["pixel_values"].permute(2, 0, 1)[None]
    trace = capture(model, inputs, image=image)
    model.set_attn_implementation("eager")
    with torch.no_grad():
        wanted = torch.cat(model(**inputs, output_attentions=True).attentions)
    np.testing.assert_allclose(trace.weights("encoder"), wanted, atol=1e-4)
    assert (trace.patches.rows, trace.patches.columns, trace.patches.first) == (14, 14, 1)
    assert [note.name for note in trace.notes] == ["found"]


@pytest.mark.slow
def test_the_published_whisper():
    name = "openai/whisper-tiny"
    model = opened(name)
    tone = np.sin(np.arange(32_000) ** 1.2 / 50)
    listen = transformers.AutoFeatureExtractor.from_pretrained(name)
    inputs = listen(tone, sampling_rate=16_000, return_attention_mask=True, return_tensors="pt")
    inputs["decoder_input_ids"] = torch.tensor([[50258, 50259, 50359, 50363, 2425, 1002]])
    trace = capture(model, inputs)
    model.set_attn_implementation("eager")
    with torch.no_grad():
        found = model(**inputs, output_attentions=True)
    assert trace.kinds == ("encoder", "decoder", "cross")
    for kind in trace.kinds:
        wanted = torch.cat(found[f"{kind}_attentions"]).numpy()
        assert abs(trace.weights(kind) - wanted).max() < 1e-3
    assert len(show(trace).html) < 2_000_000  # without the encoder's 54 million weights
