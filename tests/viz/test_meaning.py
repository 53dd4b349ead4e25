import re

import numpy as np
import pytest
import torch

from headscope.viz.panels import Chart
from headscope.viz.text.sentences import sentences
from tests.oracle import reference_model


def test_the_nearest_words_are_those_of_a_search_through_every_embedding(show_tiny, tiny):
    shown = show_tiny(page="overview", overview="tokens")
    table = reference_model(tiny.name).get_input_embeddings().weight.detach()
    for token, row in zip(shown.trace.source, shown.cells("nearest"), strict=False):
        words = map(tiny.source_tokenizer.token, range(len(table)))
        others = [
            x.id
            for x in words
            if x.role == "text" and x.text and x.text.lower() != token.text.lower()
        ]
        assert row[0] == pytest.approx(
            torch.cosine_similarity(table[token.id], table[others]).max().item(), abs=1e-5
        )
        assert (np.diff(row) <= 0).all()


def test_a_word_in_context_follows_the_hidden_states_of_transformers(show, tiny_bert):
    texts = ["He ate a cat.", "A cat ate."]
    shown = show(
        model=tiny_bert.name, text=texts[0], others=texts[1], page="inside", part="context", query=2
    )
    states = []
    for tokens in map(tiny_bert.read, texts):
        at = [token.id for token in tokens].index(shown.trace.source[2].id)
        run = reference_model(tiny_bert.name)(
            torch.tensor([[x.id for x in tokens]]), output_hidden_states=True
        )
        states.append(torch.stack(run.hidden_states)[:, 0, at].detach())
    [line] = shown.traces()
    np.testing.assert_allclose(line.y, [1, *torch.cosine_similarity(*states)], atol=1e-4)


def test_other_sentences_are_typed_as_prose_and_each_fault_is_named(show):
    others = f"A bank <b>is here. No such word! {'bank ' * 190}x|The bank? My bank. A sixth bank."
    shown = show(
        text="We sat on the bank.",
        others=others.replace("bank " * 190, "q1" * 300),
        page="inside",
        part="context",
    )
    assert [line.name for line in shown.traces()] == [
        "A<b> bank</b> &lt;b&gt;is here.",
        "The<b> bank</b>?",
    ]
    [note] = shown.texts("note")
    assert all(
        part in note
        for part in ("first 4", "longer than the limit", "“No such word!” has no token “bank”")
    )


@pytest.mark.parametrize(
    "expected",
    [
        ["Mr. Kim came at 5 p.m. to the bank.", "Dr. J. K. Lee did not."],
        ["It shuts at 5 p.m.", "The U.S. Bank opens at 9 a.m. Monday."],
        ["So do I.", "We don't.", "go.", "run!", "Why?"],
        ['"Play it!" he said.', 'She said "No."', "Well... maybe, e.g. The Play."],
        ["배가 아프다.", "배를 탔다.", "我在学校。", "你呢？"],
    ],
)
def test_prose_is_cut_only_where_a_sentence_ends(expected):
    for between in (" ", "|", " \n"):
        assert sentences(between.join(expected)) == expected


@pytest.mark.parametrize(
    ("text", "query", "other", "bold"),
    [
        ("We play tennis.", 1, "Play it again.", "play"),
        ("We play tennis.", 1, "Play it and play it again.", " play"),
        ("배 타고 간다", 0, "배가 아프다", "배"),
        ("배가 아프다", 0, "나는 배를 탔다", "배"),
    ],
)
def test_a_word_is_found_in_another_form_and_the_caption_follows(show, text, query, other, bold):
    fields = {"page": "inside", "part": "context", "kind": "encoder", "query": query}
    shown = show(text=text, others=other, **fields)
    [line] = shown.traces()
    held = re.search("<b>(.*)</b>", line.name)[1].lower()
    assert held in bold or bold in held
    assert shown.texts("note") == []
    assert ("the same vector" in shown.texts("caption")[0]) == (line.y[0] > 0.9999)


@pytest.mark.parametrize("text", ["We sat on the bank.", "a", "?", "철수는 먹었다"])
def test_with_no_other_sentence_there_is_still_a_picture(show, text):
    shown = show(text=text, page="inside", part="context")
    shown.assert_drawable()
    assert len([*shown.find(Chart)]) == 1
    assert shown.traces()[0].y[0] == pytest.approx(1)


@pytest.mark.parametrize("head", [1, 4])
def test_x_times_the_w_that_is_drawn_gives_the_v_that_is_drawn(show, tiny_llama, head):
    shown = show(
        model=tiny_llama.name, text="He ate", page="inside", part="projections", layer=2, head=head
    )
    *_, w_v = shown.traces("w")
    np.testing.assert_allclose(shown.cells("input") @ w_v.z, shown.cells("value"), atol=1e-4)


def test_q_is_made_from_the_decoder_and_k_and_v_from_the_encoder(show_tiny):
    shown = show_tiny(page="inside", part="projections", layer=2, head=3)
    decoder, encoder = (each.z for each in shown.traces("input"))
    made = zip(
        (decoder, encoder, encoder), shown.traces("w"), ("query", "key", "value"), strict=True
    )
    for x, w, role in made:
        bias = shown.cells(role) - x @ w.z
        np.testing.assert_allclose(bias - bias[0], 0, atol=1e-4)
