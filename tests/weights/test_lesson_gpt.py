"""Each picture of the lesson `gpt` shows what its words say."""

import numpy as np
import pytest

from headscope.viz.lessons import steps_of
from tests.weights.lessons import BOTH, first_choices, link


@pytest.fixture
def big(step, published):
    def shown(name, **changes):
        published(steps_of("gpt", "en")[name]["view"]["model"])
        return step(f"gpt.{name}", **changes)

    return shown


def texts(shown, key=""):
    return [mark.text for mark in shown.marks(key) if getattr(mark, "text", None)]


def parameters_of(shown):
    return shown.scene.runner.loaded(shown.scene.request.model).size.parameters


@BOTH
def test_the_decoder_is_masked_and_the_encoder_is_not(step, language):
    decoder, encoder = (step(f"gpt.{name}", language) for name in ("gpt", "bert"))
    assert "Cheolsu ate pizza" in decoder.trace.translation
    weights = decoder.cells("weights")
    assert (np.isnan(weights) == np.triu(np.ones_like(weights), 1)).all()
    assert [token.text for token in encoder.trace.source[2:4]] == ["a", "long"]
    ahead = {"en": 0.13, "ko": 0.14}[language]
    assert encoder.cells("weights")[2, 3] == pytest.approx(ahead, abs=0.005)
    assert (encoder.cells("weights") > 0).all()
    assert (encoder.cells("weights").argmax(1) == len(encoder.trace.source) - 1).all()


def test_gpt_continues_the_days(big):
    shown = big("next_token")
    config = shown.trace.config
    assert shown.trace.answer[0].token.text == "Thursday"
    assert shown.trace.answer[0].probability == pytest.approx(0.79, abs=0.005)
    assert {"␣Thursday", "next input"} <= {*texts(shown)}
    assert (config.decoder.layers, config.vocabulary_size) == (12, 50_257)


def test_later_tokens_leave_the_earlier_keys_and_values_as_they_were(big):
    short, long = big("next_token").trace, big("cache").trace
    assert long.translation == "Thursday, Friday, Saturday"
    assert big("cache").scene.view.query == long.prompt_length == 6
    for before, after in zip(short.attention("decoder"), long.attention("decoder"), strict=True):
        count = before.keys.shape[1]
        assert count < after.keys.shape[1]
        np.testing.assert_allclose(before.keys, after.keys[:, :count], atol=1e-3)
        np.testing.assert_allclose(before.values, after.values[:, :count], atol=1e-3)


def test_the_cat_has_no_favourite_place_and_the_sofa_is_drawn(big):
    shown = big("sampling")
    shares = first_choices(shown)
    assert [*shares][:3] == ["floor", "bed", "couch"]
    ten = np.array([*shares.values()])
    cooled = ten ** (1 / shown.scene.view.temperature)
    assert len(ten) == 10
    assert [ten[0], cooled[0] / cooled.sum()] == pytest.approx([0.08, 0.22], abs=0.005)
    assert not shown.traces("own")
    assert cooled[[*shares].index("sofa")] / cooled.sum() == pytest.approx(0.05, abs=0.005)
    assert shown.trace.answer[0].token.text == "sofa"


def test_paris_comes_only_at_the_top(big):
    [lens] = big("lens").traces("lens")
    guesses = [row[-1] for row in reversed(lens.text)]
    assert guesses == [*["the"] * 6, "East", "Ing", "Rome", "London", "Paris", "Paris"]
    assert lens.z[0][-1] == pytest.approx(0.07, abs=0.005)
    assert big("lens").trace.config.design.tied_output


def test_units_for_japan_and_for_places_vote_for_tokyo(big):
    shown = big("units")
    japan, places = ({*texts(shown, f"promoted {card}")} for card in (0, 2))
    assert texts(shown, "written") == ["Tokyo"]
    assert "36,864" in " ".join(texts(shown, "title"))
    assert {"Kyoto", "Suzuki"} <= japan
    assert {"Switzerland", "Chicago", "London"} <= places
    names = {*texts(shown, "promoted 1")}
    assert {"Makoto", "-osuke", "「"} <= names
    assert "Tokyo" not in japan | names | places
    assert "Kyoto" in texts(shown, "example 0")


def test_a_head_rests_on_the_first_token_until_the_list_repeats(big):
    row, key, weight = link(shown := big("induction"))
    assert (row, key, shown.trace.translation) == ("seven → coat", "coat", "coat")
    assert weight == pytest.approx(0.87, abs=0.005)
    place = shown.scene.place
    looked_at = [place.columns[key].text for key in place.weights.argmax(1)]
    assert (looked_at[:6], looked_at[7]) == (["l"] * 6, "seven")
    earlier = shown.trace.weights("decoder")[: place.layer]
    coat = int(place.weights[place.query].argmax())
    assert earlier[:, :, coat, coat - 1].max() > 0.9  # a head that looks one token back


def test_feed_forward_has_the_largest_share_of_the_parameters(big):
    shown = big("size")
    parameters = parameters_of(shown)
    assert round(parameters.total / 1e6) == 124
    assert [round(x["feed_forward"] / x["attention"], 1) for x in parameters.layers] == [2] * 12
    assert texts(shown, "feed_forward name")[0].endswith("46%")
    assert texts(shown, "attention name")[0].endswith("23%")
    assert parameters.embeddings / parameters.total == pytest.approx(0.32, abs=0.005)
    assert "50,257 tokens × 768 numbers" in texts(shown)


def test_twice_the_text_costs_attention_four_times_as_much(big):
    shown = big("cost")
    assert {"8,000", "16,000", "Twice the text: × 4"} <= {*texts(shown)}
    assert texts(shown, "times feed_forward") == texts(shown, "times cache") == ["× 2"]
    assert shown.trace.config.max_positions == 1024


def test_the_question_is_answered_only_in_its_template(big):
    chat, bare = big("chat").trace, big("bare").trace
    template = [token.piece.lstrip("▁") for token in chat.typed if token.in_template]
    assert (len(template), len(chat.typed), len(bare.typed)) == (30, 37, 7)
    assert "".join(template).startswith("<|im_start|>system↵")
    assert "".join(template).endswith("<|im_start|>user↵<|im_end|>↵<|im_start|>assistant↵")
    assert template[-3:-1] == ["ass", "istant"]
    assert chat.translation == big("memory").trace.translation == "The capital of Korea is Seoul."
    assert [x.piece for x in (chat.answer_tokens[-1], *bare.answer_tokens)] == ["<|im_end|>"] * 2
    assert parameters_of(big("chat")).total == pytest.approx(124e6, rel=0.1)


def test_an_invented_country_gets_a_description(big):
    trace = big("made_up").trace
    assert trace.translation.startswith("Zorbania is a small, coastal city")
    assert trace.translation.endswith(".")


def test_bert_fills_the_blank_from_what_follows(big):
    shown = big("blanks")
    [(first, most), (second, less), *_] = shown.trace.predictions[0].candidates
    assert (first.text, second.text) == ("aircraft", "plane")
    assert (most, less) == pytest.approx((0.46, 0.27), abs=0.005)
    assert {"[CLS]", "[MASK]", "[SEP]"} <= {*texts(shown)}


def test_in_bert_the_last_word_decides_where_it_looks(big):
    sentences = steps_of("gpt", "en")["tired"]["sentences"]
    nouns = (("street", "animal", [0.59, 0.01]), ("animal", "street", [0.28, 0.07]))
    for sentence, (more, less, weights) in zip(sentences, nouns, strict=True):
        shown = big("tired", text=sentence["text"])
        place = shown.scene.place
        row = dict(zip((x.text for x in place.columns), place.weights[place.query], strict=True))
        assert link(shown)[:2] == ("it", more)
        assert [row[more], row[less]] == pytest.approx(weights, abs=0.005)
        assert place.weights[place.query, -3] < 0.02  # the last word
    assert shown.trace.weights("encoder").shape[:2] == (12, 12)


def test_in_gpt_a_later_word_cannot_change_it(big):
    wide = big("gpt_it")
    tired = big("gpt_it", text=wide.scene.view.text.replace("wide", "tired"))
    assert link(wide)[1] == "animal"
    assert wide.trace.typed != tired.trace.typed
    at = tired.scene.place.query
    assert tired.trace.typed[at].text == "it"
    np.testing.assert_allclose(
        *(x.trace.weights("decoder")[:, :, at] for x in (tired, wide)), atol=1e-5
    )


def test_a_token_adds_18432_numbers_to_the_cache(big):
    shown = big("cache_size")
    layers = shown.trace.attention("decoder")
    assert (len(layers), *layers[0].keys[:, 0].shape) == (12, 12, 64)
    assert sum(each.keys[:, 0].size + each.values[:, 0].size for each in layers) == 18_432
    assert shown.scene.view.query == shown.trace.prompt_length + 1
