import pytest
from tokenizers import BertWordPieceTokenizer, Tokenizer

from headscope.model.analysis.words import token_spans, word_spans
from headscope.model.tokens.bytewise import labelled
from headscope.model.tokens.published import WordPieces
from headscope.model.tokens.tokenizer import Token, spelled
from headscope.viz.text import strings
from headscope.viz.text.labels import labels, rival_labels


def named(tokens, split):
    return [(label.text, label.note) for label in labels(tokens, strings("en"), split(tokens))]


def test_an_example_has_glosses():
    pieces = ["▁철", "수", "는", "▁오늘", "▁피자", "를", "▁먹었다"]
    tokens = (*(Token(2, piece) for piece in pieces), Token(0, "</s>", "end"))
    assert named(tokens, word_spans) == [
        ("철수는", "Cheolsu (topic)"),
        ("오늘", "today"),
        ("피자를", "pizza (object)"),
        ("먹었다", "ate"),
        ("[end]", ""),
    ]


def test_typed_hangul_is_romanised_in_context_and_the_unknown_is_flagged():
    tokens = (
        Token(5, "▁책"),
        Token(6, "을"),
        Token(7, "▁"),
        Token(1, "😀", "unknown"),
        Token(8, "."),
    )
    assert named(tokens, token_spans) == [
        ("책", "/chae/"),
        ("-을", "/geul/"),
        ("␣", ""),
        ("😀", "unknown"),
        (".", ""),
    ]


def test_the_letters_of_a_syllable_are_named_after_it():
    pieces = ["[UNK]", "[CLS]", "[SEP]", "\u1107", "\u110b"]
    pieces += [f"##{letter}" for letter in "\u1175\u1100\u1161\u1169\u11ab\u1103"]
    library = BertWordPieceTokenizer({piece: n for n, piece in enumerate(pieces)}, lowercase=True)
    tokens = WordPieces(Tokenizer.from_str(library.to_str()), {}).encode("비가 온다", framed=False)
    names = "비 1/2,비 2/2,가 1/2,가 2/2,온 1/3,온 2/3,온 3/3,다 1/2,다 2/2".split(",")
    assert [text for text, _ in named(tokens, token_spans)] == names
    assert [text for text, _ in named(tokens, word_spans)] == ["비가", "온다"]
    assert spelled(tokens) == "비가 온다"


@pytest.mark.parametrize(
    ("before", "rivals", "names"),
    [
        (",", [" Friday", "Friday", " Sunday"], ["␣Friday", "Friday", "Sunday"]),
        ("day", [" s", "s", " ", "  "], ["s", "-s", "␣", "␣␣"]),
        ("day", ["s", "-s"], ["-s #0", "-s #1"]),
    ],
)
def test_no_two_candidates_read_alike(before, rivals, names):
    *tokens, read = labelled(range(len(rivals) + 1), [x.encode() for x in [*rivals, before]])
    assert [each.text for each in rival_labels((read,), tokens, strings("en"))] == names


@pytest.mark.parametrize(
    ("pieces", "words"),
    [
        (["▁", "我", "今天", "在", "学校", "。"], ["我", "今天", "在", "学校", "。"]),
        (["▁私", "は", "Py", "thon", "を"], ["私", "は", "Python", "を"]),
        (["▁ฉัน", "ก", "\u0e34น", "ข้าว"], ["ฉัน", "กิน", "ข้าว"]),
    ],
)
def test_a_script_without_spaces_keeps_its_tokens(pieces, words):
    tokens = tuple(Token(2, piece) for piece in pieces)
    assert [text for text, _ in named(tokens, word_spans)] == words


def test_the_bytes_of_a_character_are_still_merged():
    held = [bytes([byte]) for byte in "我在。".encode()]
    tokens = labelled(range(len(held)), held)
    assert [text for text, _ in named(tokens, word_spans)] == ["我", "在", "。"]
