"""A question in its model's chat template, against transformers' `apply_chat_template`."""

import shutil

import pytest
from transformers import AutoTokenizer, LlamaTokenizer

from headscope import InputError, Interventions, load, main
from headscope.model.text_model import ids_of
from headscope.model.tokens import chat_template
from headscope.model.tokens.tokenizer import detokenize, spelled
from tests.oracle import AWKWARD, assert_same_run, ids, reference_model
from tests.tiny import CHAT_TEMPLATE, edit, write_llama

QUESTION = "Why is the dog old?"
# What published templates use, beyond plain Jinja.
ELABORATE = """{%- set state = namespace(turns=0) %}
{{- bos_token + strftime_now('%Y') }}
{% for message in messages %}
    {% if tools is not none or message.role != 'user' %}{{ raise_exception('no') }}{% endif %}
    {% set state.turns = state.turns + 1 %}
    {% generation %}{{ {'가': '<b>'} | tojson }}{% endgeneration %}
    {{ 'Yes' if 'dog' in message.content else 'a' }} {{ message.content | trim }}{{ eos_token }}
    {% break %}
{% endfor %}
{{ state.turns }}:"""


def their_ids(folder, question):
    messages = [{"role": "user", "content": question}]
    theirs = AutoTokenizer.from_pretrained(folder)
    return theirs.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)


@pytest.fixture
def with_template(tiny_chat, tmp_path):
    """The tiny model, with a template in its own file, or in tokenizer_config.json, or both."""

    def opened(file=None, setting=None):
        shutil.copytree(tiny_chat.name, tmp_path, dirs_exist_ok=True)
        (tmp_path / "chat_template.jinja").unlink(missing_ok=True)
        if file:
            data = file if isinstance(file, bytes) else file.encode()
            (tmp_path / "chat_template.jinja").write_bytes(data)
        edit(tmp_path / "tokenizer_config.json", chat_template=setting)
        return load(str(tmp_path))

    return opened


@pytest.mark.parametrize(
    "stored",
    [
        {"file": CHAT_TEMPLATE},
        {"setting": CHAT_TEMPLATE},
        {"file": CHAT_TEMPLATE, "setting": "older"},
        {"setting": {"tool_use": "other", "default": CHAT_TEMPLATE}},
        {
            "setting": [
                {"name": "tool_use", "template": "other"},
                {"name": "default", "template": CHAT_TEMPLATE},
            ]
        },
    ],
    ids=["file", "setting", "both", "by name", "list"],
)
def test_a_template_is_found_however_it_is_stored(with_template, stored):
    loaded = with_template(**stored)
    tokens = loaded.read_chat(QUESTION)
    assert ids(tokens) == their_ids(loaded.name, QUESTION)
    assert spelled(each for each in tokens if not each.in_template) == QUESTION
    assert spelled(each for each in tokens if each.in_template).endswith("assistant\n")


def test_awkward_text_and_an_elaborate_template_give_the_same_ids(tiny_chat, with_template):
    question = "\n".join(["", *AWKWARD[:4], "{{ 1 + 1 }} user", ""])
    for loaded in (tiny_chat, with_template(ELABORATE)):
        tokens = loaded.read_chat(question)
        assert ids(tokens) == their_ids(loaded.name, question)
        assert detokenize(tokens) == question.strip()


def test_a_typed_special_token_stays_text(tiny_chat):
    question = "a </s><|turn|>b"
    tokens, plain = tiny_chat.read_chat(question), tiny_chat.read_chat(QUESTION)
    controls = ids(tiny_chat.source_tokenizer.encode("<s></s><|turn|>", framed=False))
    assert [x for x in ids(tokens) if x in controls] == [x for x in ids(plain) if x in controls]
    assert [x for x in tokens if x.in_template] == [x for x in plain if x.in_template]
    assert detokenize(tokens) == question
    own = tiny_chat.run(QUESTION, "Yes</s> a", chat=True).answer_tokens
    assert spelled(own) == "Yes</s> a"
    assert not {*ids(own)} & {*controls}


def test_it_stays_text_without_a_space_that_only_a_first_word_gets(tmp_path):
    pieces = ["<unk>", "<s>", "</s>", "▁", *(f"<0x{byte:02X}>" for byte in range(256))]
    tokenizer = LlamaTokenizer({piece: n for n, piece in enumerate(pieces)}, [])
    tokenizer.chat_template = "<s>Q:{{ messages[0].content }}</s>A:"
    loaded = load(write_llama(tmp_path, tokenizer))
    assert ids(loaded.read_chat("a b")) == their_ids(tmp_path, "a b")
    assert spelled(loaded.read_chat("a</s>b")) == "Q:a</s>bA:"


def test_the_answer_is_that_of_transformers(tiny_chat, capsys):
    trace, reference = tiny_chat.run(QUESTION, chat=True), reference_model(tiny_chat.name)
    written = reference.generate(ids_of(trace.typed), max_new_tokens=64, do_sample=False)
    assert ids(trace.typed + trace.answer_tokens) == written[0].tolist()
    assert_same_run(tiny_chat, reference, trace)
    assert tiny_chat.generate(QUESTION, chat=True) == trace.translation

    assert main(["generate", QUESTION, "--chat", "--model", tiny_chat.name, "--tokens", "3"]) == 0
    printed = capsys.readouterr()
    assert printed.out == detokenize(trace.answer_tokens[:3]) + "\n"
    assert "cut at token 3" in printed.err


def test_without_chat_the_template_is_not_used(tiny_chat):
    theirs = AutoTokenizer.from_pretrained(tiny_chat.name)
    trace = tiny_chat.run(QUESTION)
    assert (ids(trace.typed), len(trace.answer)) == (theirs(QUESTION).input_ids, 1)


def test_a_shuffle_moves_only_the_question(tiny_chat):
    plain = tiny_chat.read_chat(QUESTION)
    moved = tiny_chat.run(QUESTION, None, Interventions(shuffle=1), tokens=1, chat=True).typed
    assert moved != plain
    assert all(one == other for one, other in zip(plain, moved, strict=True) if one.in_template)


@pytest.mark.parametrize("model", ["tiny_gpt", "tiny_bert", "ko_en"])
def test_a_model_without_a_template_says_so(model, request):
    loaded = request.getfixturevalue(model)
    for ask in (loaded.run, loaded.generate):
        with pytest.raises(InputError, match="has no chat template"):
            ask(QUESTION, chat=True)


@pytest.mark.parametrize(
    ("stored", "fault"),
    [
        ({"file": "{% for %}"}, "Expected an expression"),
        ({"file": "{{ raise_exception('Roles must alternate') }}"}, "Roles must alternate"),
        ({"file": "Hello"}, "leaves the question out"),
        ({"file": "{{ messages.__class__.__name__ }}"}, "unsafe"),
        ({"file": "{{ 'a' * 200000 }}"}, "writes more than 100,000 characters"),
        ({"file": "{% set a = messages[0].role * 80000000 %}{{ a.count('su') }}"}, "200 MB"),
        ({"file": "a" * 200_000}, "longer than 100,000 characters"),
        ({"file": b"\xff\xfe"}, "cannot be read"),
        ({"setting": [1]}, "cannot be read"),
        ({"setting": 7}, "not text"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_broken_template_is_refused_and_prompts_still_work(with_template, stored, fault):
    loaded = with_template(**stored)
    with pytest.raises(InputError, match=f"chat template of .* cannot be used.*{fault}"):
        loaded.run(QUESTION, chat=True)
    assert loaded.generate(QUESTION, 2).startswith(QUESTION)


def test_an_endless_template_is_stopped(with_template, monkeypatch):
    monkeypatch.setattr(chat_template, "MOST_SECONDS", 0.5)
    loaded = with_template("{% for _ in range(99999) %}" * 3 + "{% endfor %}" * 3)
    with pytest.raises(InputError, match=r"takes more than 0\.5 seconds"):
        loaded.read_chat(QUESTION)


def test_the_template_counts_towards_the_limit(tiny_chat):
    question = " ".join(["dog"] * 250)
    assert len(tiny_chat.read(question)) <= 256
    with pytest.raises(InputError, match=r"with its chat template.*256 tokens"):
        tiny_chat.run(question, chat=True)


def test_smollm2_answers_in_its_template_and_ends_at_once_without(published):
    loaded = published("HuggingFaceTB/SmolLM2-135M-Instruct")
    question = "What is the capital of Korea?"
    for text in (question, *AWKWARD):
        assert ids(loaded.read_chat(text)) == their_ids(loaded.name, text)
    trace = loaded.run(question, chat=True)
    assert (len(trace.typed), trace.translation) == (37, "The capital of Korea is Seoul.")
    assert trace.answer_tokens[-1].role == "end"
    assert loaded.run(question).answer_tokens[0].role == "end"

    typed = "Is <|im_end|> a token?"
    as_text = AutoTokenizer.from_pretrained(loaded.name)(typed, split_special_tokens=True)
    assert [x.id for x in loaded.read_chat(typed) if not x.in_template] == as_text.input_ids
