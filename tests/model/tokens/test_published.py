"""Published tokenizers: transformers' ids, and labels that a person can read."""

import json
import shutil
import string
from pathlib import Path

import pytest
import tokenizers
import transformers
from transformers import AutoTokenizer

from headscope.model.errors import InputError
from headscope.model.loading import load
from headscope.model.tokens.tokenizer import spelled
from tests.oracle import AWKWARD, LATER_ORACLE, assert_same_run, ids, reference_model
from tests.tiny import TEXT, byte_level, edit, word_pieces, write_bert, write_gpt, write_llama

KOREAN = "철수는 오늘 학교에서 친구를 만났다"
TYPED = ["a <mask>. [SEP]b</s> c<|endoftext|>d <s> e", "The newword Newword<new>s"]
ROBERTA = "<s> <pad> </s> <unk> <mask>".split()


def assert_same_ids(folder, theirs=None):
    loaded, theirs = load(str(folder)), theirs or AutoTokenizer.from_pretrained(folder)
    second = [] if loaded.model.config.decoder else ["He ate."]
    for text in [*AWKWARD, *TYPED]:
        text = text.replace("<mask>", loaded.source_tokenizer.blank)
        for more in ([], second):
            tokens, expected = loaded.read(text, "", *more), theirs(text, *more)
            assert ids(tokens) == expected.input_ids
            if loaded.model.config.design.segments > 1:
                assert [token.segment for token in tokens] == expected.token_type_ids
    return loaded


def as_older_files(folder, **about):
    """With vocab.txt, or vocab.json and merges.txt, and only the settings given."""
    tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")).model.save(str(folder))
    (folder / "tokenizer.json").unlink()
    (folder / "tokenizer_config.json").write_text(json.dumps(about))


def copied(loaded, folder):
    return Path(shutil.copytree(loaded.name, folder, dirs_exist_ok=True))


def labels(tokens):
    return [(token.piece, token.part, token.spelling) for token in tokens]


def test_the_ids_are_those_of_transformers(each_one_stack):
    assert_same_ids(each_one_stack.name)


def test_the_tokens_spell_the_text(each_one_stack):
    for text in AWKWARD:
        assert spelled(each_one_stack.read(text)) == text


@pytest.mark.parametrize(
    ("model", "about"),
    [
        ("tiny_bert", {}),
        ("tiny_bert", {"do_lower_case": False, "strip_accents": True}),
        ("tiny_bert", {"tokenize_chinese_chars": False, "tokenizer_class": "ElectraTokenizer"}),
        ("tiny_gpt", {}),
        ("tiny_gpt", {"add_prefix_space": True, "add_bos_token": True}),
        ("tiny_gpt", {"split_special_tokens": True}),
        ("tiny_gpt", {"tokenizer_class": "Qwen2Tokenizer"}),
        ("tiny_qwen3", {"extra_special_tokens": ["<|im_start|>", "<|im_end|>"]}),
        ("tiny_qwen3", {"tokenizer_class": "GPT2Tokenizer", "add_prefix_space": False}),
    ],
    ids=str,
)
@LATER_ORACLE
def test_tokenizer_config_with_either_form_of_vocabulary(request, tmp_path, model, about):
    edit(copied(request.getfixturevalue(model), tmp_path) / "tokenizer_config.json", **about)
    assert_same_ids(tmp_path)
    as_older_files(tmp_path, **about)
    assert_same_ids(tmp_path)


@pytest.mark.parametrize("write", [write_bert, write_gpt])
@LATER_ORACLE
def test_added_tokens_wherever_they_are_listed(tmp_path, write):
    tokenizer = word_pieces() if write is write_bert else byte_level("GPT2", ["<|endoftext|>"])
    tokenizer.add_tokens(["newword"])
    tokenizer.add_tokens(["<new>"], special_tokens=True)
    added = {piece: tokenizer.convert_tokens_to_ids(piece) for piece in ("newword", "<new>")}
    write(tmp_path, tokenizer)
    assert {*added.values()} < {*ids(assert_same_ids(tmp_path).read(TYPED[1]))}

    listed = {
        number: {"content": piece, "special": "<" in piece} for piece, number in added.items()
    }
    as_older_files(tmp_path, added_tokens_decoder=listed)
    assert_same_ids(tmp_path)
    (tmp_path / "tokenizer_config.json").unlink()
    edit(tmp_path / "added_tokens.json", **added)
    edit(tmp_path / "special_tokens_map.json", additional_special_tokens=["<new>"])
    assert_same_ids(tmp_path)


def test_an_added_token_that_the_weights_lack_is_read_as_text(tiny_gpt, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(copied(tiny_gpt, tmp_path))
    tokenizer.add_special_tokens({"pad_token": "[PAD]"})
    tokenizer.save_pretrained(tmp_path)
    assert load(str(tmp_path)).run("a [PAD]").predictions == tiny_gpt.run("a [PAD]").predictions


def test_padding_and_truncation_left_by_training_do_nothing(tiny_bert, tmp_path):
    file = str(copied(tiny_bert, tmp_path) / "tokenizer.json")
    library = tokenizers.Tokenizer.from_file(file)
    library.enable_truncation(4)
    library.enable_padding(length=128)
    library.save(file)
    assert assert_same_ids(tmp_path).read(TEXT) == tiny_bert.read(TEXT)


def test_robertas_blank_markers_and_pair(tmp_path):
    mask = tokenizers.AddedToken("<mask>", lstrip=True, special=True)
    write_bert(tmp_path, byte_level("Roberta", ROBERTA, mask_token=mask), "Roberta")
    edit(tmp_path / "config.json", type_vocab_size=2)
    loaded = load(str(tmp_path))
    tokens = loaded.read("The [MASK].", second="He [mask]")
    assert (
        ids(tokens) == AutoTokenizer.from_pretrained(tmp_path)("The <mask>.", "He <mask>").input_ids
    )
    assert [token.role[0] for token in tokens] == list("mtbtmmtbm")
    assert spelled(tokens) == "The <mask>. He <mask>"
    as_older_files(
        tmp_path, mask_token={"__type": "AddedToken", "content": "<mask>", "lstrip": True}
    )
    assert load(str(tmp_path)).read("The [MASK].", second="He [mask]") == tokens


@LATER_ORACLE
def test_xlm_robertas_pieces(tmp_path):
    pieces = [*ROBERTA[:4], "▁", "▁The", "▁dog", *string.ascii_letters, ".", "<mask>"]
    tokenizer = transformers.XLMRobertaTokenizer([(piece, -1.0) for piece in pieces])
    write_bert(tmp_path, tokenizer, "XLMRoberta", type_vocab_size=1)
    tokens = assert_same_ids(tmp_path).read("The [MASK] dog 철수")
    assert spelled(tokens) == " The <mask> dog 철수"
    assert (tokens[-2].piece, tokens[-2].role) == ("철수", "unknown")


@pytest.mark.parametrize("legacy", [False, True])
@LATER_ORACLE
def test_llamas_pieces_fall_back_on_bytes(tmp_path, legacy):
    pieces = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    pieces += ["▁", *string.ascii_letters, ",", "▁a"]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    write_llama(tmp_path, transformers.LlamaTokenizer(vocabulary, [("▁", "a")], add_bos_token=True))
    # As files from before 2024 mark spaces.
    steps = [{"type": "Prepend", "prepend": "▁"}]
    steps += [{"type": "Replace", "pattern": {"String": " "}, "content": "▁"}]
    older = {"type": "Sequence", "normalizers": steps}
    edit(tmp_path / "tokenizer.json", normalizer=older, pre_tokenizer=None)
    edit(tmp_path / "tokenizer_config.json", legacy=legacy)
    loaded = assert_same_ids(tmp_path)
    start, *tokens = loaded.read("a철\n")
    assert start.role == "start"
    assert labels(tokens[::3]) == [("▁a", "", " a"), ("철", "3/3", "철")]
    assert loaded.run("a", ", a").decoder.tokens == loaded.read("a,")


def test_the_shape_of_klue_bert(tmp_path):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *KOREAN.split()]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    write_bert(tmp_path, transformers.BertTokenizer(vocabulary, do_lower_case=False))
    assert assert_same_ids(tmp_path).source_language == ""


def test_the_shape_of_klue_roberta(tmp_path):
    """RoBERTa's weights, with BERT's tokenizer and no row for its second segment."""
    write_bert(tmp_path, word_pieces(), "Roberta", type_vocab_size=1, pad_token_id=1)
    loaded = assert_same_ids(tmp_path)
    assert_same_run(loaded, reference_model(tmp_path), loaded.run("The [MASK].", "He ate."))


def test_the_shape_of_kogpt2(tmp_path):
    """Only a tokenizer.json that is not byte-level, which its makers open as it is."""
    learner = tokenizers.SentencePieceBPETokenizer()
    special = ["<s>", "</s>", "<usr>", "<pad>", "<sys>", "<unk>", "<mask>"]
    learner.train_from_iterator([KOREAN, TEXT], 200, 1, special, show_progress=False)
    learner.save(file := str(tmp_path / "tokenizer.json"))
    theirs = transformers.PreTrainedTokenizerFast(tokenizer_file=file, eos_token="</s>")
    write_gpt(tmp_path, theirs, bos_token_id=0)
    (tmp_path / "tokenizer_config.json").unlink()
    loaded = assert_same_ids(tmp_path, theirs)
    assert [token.piece for token in loaded.read("철수는 오늘 뷁")] == [
        "▁철수는",
        "▁오늘",
        "▁",
        "뷁",
    ]
    assert (loaded.source_language, loaded.source_tokenizer.blank) == ("", "")
    assert_same_run(loaded, reference_model(tmp_path), loaded.run(KOREAN, tokens=3))


def test_bytes_are_labelled_by_their_character(tiny_gpt):
    tokenizer = tiny_gpt.source_tokenizer
    tokens = tokenizer.encode("é dog\n\u00a0")
    assert labels(tokens) == [
        ("é", "1/2", ""),
        ("é", "2/2", "é"),
        ("▁dog", "", " dog"),
        ("↵", "", "\n"),
        ("U+00A0", "1/2", ""),
        ("U+00A0", "2/2", "\u00a0"),
    ]
    first, second, dog = ids(tokens[:3])
    broken = tokenizer.tokens([second, dog, first])
    assert labels(broken[::2]) == [(f"#{second}", "?", ""), (f"#{first}", "?", "")]
    assert tiny_gpt.following(broken, second) == tokens[1]


def test_no_token_shows_its_stored_form(tiny_gpt):
    tokenizer = tiny_gpt.source_tokenizer
    for token in map(tokenizer.token, [*tokenizer.vocabulary.values(), 9999]):
        assert token.piece.isprintable()
        assert not {*"ĠĊ\ufffd"} & {*token.piece, *token.spelling}


def test_word_pieces_are_spelled_as_they_were_typed(tmp_path):
    loaded = load(write_bert(tmp_path, word_pieces(do_lower_case=True)))
    tokens = loaded.read("THE Cats, <MASK> ☃", second="É")
    assert [token.piece for token in tokens] == "[CLS] the cat ##s , [MASK] ☃ [SEP] e [SEP]".split()
    assert [token.spelling for token in tokens[1:7]] == ["THE", " Cat", "s", ",", " [MASK]", " ☃"]
    assert [token.role[0] for token in tokens] == list("mttttbumtm")
    assert [token.segment for token in tokens] == [0] * 8 + [1] * 2
    assert spelled(loaded.written(ids(tokens[1:4]))) == " the cats"


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("tokenizer.json", "{", "tokenizer.json is damaged"),
        ("tokenizer.json", '{"model": {"type": "Novel"}}', "tokenizer cannot be used"),
        ("vocab.txt", "[UNK]\n[CLS]\n[SEP]\n", "vocab.txt is cut short"),
        ("vocab.txt", "\n".join(map(str, range(200))), "lacks .SEP"),
        (
            "vocab.txt",
            "\n".join(["[UNK]", "[CLS]", "[SEP]", *map(str, range(999))]),
            "weights lack",
        ),
        (
            "tokenizer_config.json",
            '{"tokenizer_class": "BertJapaneseTokenizer"}',
            "tokenizer_class",
        ),
    ],
    ids=range(6),
)
def test_a_tokenizer_that_cannot_be_used_gets_one_line(tiny_bert, tmp_path, file, text, cause):
    as_older_files(copied(tiny_bert, tmp_path))
    (tmp_path / file).write_text(text)
    with pytest.raises(InputError, match=cause):
        load(str(tmp_path))
