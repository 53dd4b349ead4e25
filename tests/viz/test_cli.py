import io
import json
import socket

import numpy as np
import pytest

from headscope.cli import main
from headscope.model.analysis.unsure import unsure_words
from headscope.model.sampling import Sampling
from headscope.model.tokens.tokenizer import detokenize
from tests.tiny import TEXT

OPENING = "철수는 오늘 피자를 먹었다"


def test_translate_picks_a_model_for_each_line_of_standard_input(opening, monkeypatch, capsys):
    data = f"{OPENING}\r\n\r\nI am tired.\r\n".encode("utf-16")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert main(["translate"]) == 0
    assert capsys.readouterr().out == f"{opening.translation}\n\nIch bin müde.\n"


def test_beams_and_tasks_reach_the_model(t5, capsys):
    text = "The committee postponed the controversial decision until spring."
    assert main(["translate", text, "--model", t5.name, "--task", "ro", "--beams", "4"]) == 0
    assert capsys.readouterr().out == detokenize(t5.translate(text, 4, "ro")) + "\n"


def test_notes_go_to_standard_error(capsys):
    assert main(["translate", "hello", "--model", "ko-en"]) == 0
    printed = capsys.readouterr()
    assert "no Hangul" in printed.err
    assert len(printed.out.splitlines()) == 1


def test_trace_prints_the_documented_json(ko_en, capsys):
    assert main(["trace", OPENING, "--target", "He ate."]) == 0
    printed, trace = json.loads(capsys.readouterr().out), ko_en.run(OPENING, "He ate.")
    for kind in ("encoder", "decoder", "cross"):
        np.testing.assert_allclose(printed["attention"].pop(kind), trace.weights(kind), atol=1e-7)
    assert printed == {
        "model": "ko-en",
        "translation": "He ate.",
        "source_tokens": [token.piece for token in trace.encoder.tokens],
        "decoder_input_tokens": ["<pad>", "▁He", "▁ate", "."],
        "predicted_tokens": ["▁He", "▁ate", ".", "</s>"],
        "source_ids": [token.id for token in trace.encoder.tokens],
        "decoder_input_ids": [token.id for token in trace.decoder.tokens],
        "attention": {},
    }


def test_evaluate_gives_100_for_the_models_own_output(opening, tmp_path, capsys):
    (tmp_path / "a.tsv").write_text(f"{OPENING}\t{opening.translation}\n", encoding="utf-8")
    assert main(["evaluate", "--model", "ko-en", str(tmp_path / "a.tsv")]) == 0
    assert capsys.readouterr().out.startswith("chrF 100.0  BLEU 100.0")


def test_evaluate_names_an_overlong_row(tmp_path, capsys):
    rows = ["안녕\tHi", f"{'오늘 ' * 300}\tToday."]
    (tmp_path / "a.tsv").write_text("\n".join(rows), encoding="utf-8")
    assert main(["evaluate", str(tmp_path / "a.tsv")]) == 2
    assert 'the row that begins "오늘 오늘' in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["translate", " "], "there is no text to translate"),
        (["trace", "오늘 " * 300], "256 tokens"),
        (["translate", "hi", "--model", "nowhere"], "nowhere is neither"),
        (["--model", "nowhere"], "nowhere is neither"),
        (["evaluate", "absent.tsv"], "absent.tsv: No such file"),
        (["train", "absent.toml", "--data", "."], "absent.toml: No such file"),
    ],
    ids=["empty", "long", "model", "served model", "file", "recipe"],
)
def test_a_refusal_is_one_line_and_status_2(arguments, cause, capsys):
    assert main(arguments) == 2
    printed = capsys.readouterr()
    [line] = printed.err.splitlines()
    assert cause in line
    assert printed.out == ""


def test_a_busy_port_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert main(["--port", port, "--no-browser"]) == 2
    assert f"port {port}" in capsys.readouterr().err


@pytest.mark.parametrize("command", [["translate"], ["translate", "--beams", "3"], ["trace"]])
def test_unsure_words_are_named_for_the_translation_that_is_printed(en_de, command, capsys):
    text = "Whereof thou hast but scant notwithstanding, lest ye wane."
    assert main([*command, text]) == 0
    written = en_de.translate(text, 3 if "--beams" in command else 1)
    trace = en_de.run(text, forced=[token.id for token in written])
    words = [f"{word.text} ({word.probability:.2f})" for word in unsure_words(trace)]
    printed = capsys.readouterr()
    assert detokenize(written) in printed.out
    assert f"may be wrong: {', '.join(words)}." in printed.err
    assert "--model google-t5/t5-small" in printed.err


def test_evaluate_finds_the_model_and_the_columns_and_shows_the_first_pair(
    opening, tmp_path, capsys
):
    english = opening.translation
    files = {"a.txt": f"{english}\t{OPENING}", "a.en": english, "a.ko": OPENING}
    files["b.csv"] = f"x,y,z\n{english},일상,{OPENING}"
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    for arguments in (["a.txt"], ["a.en", "a.ko"], ["b.csv", "--columns=z,x"]):
        given = [each if each[0] == "-" else str(tmp_path / each) for each in arguments]
        assert main(["evaluate", *given]) == 0
        printed = capsys.readouterr()
        assert printed.out.startswith("chrF 100.0")
        assert f"{OPENING} → {english}" in printed.err
    assert main(["evaluate", "--model", "en-de", str(tmp_path / "a.txt")]) == 2
    assert "--columns SOURCE,TARGET" in capsys.readouterr().err


def test_trace_omits_the_keys_of_a_missing_stack(tiny_gpt, tiny_bert, capsys):
    for loaded, kind, name in (
        (tiny_gpt, "decoder", "decoder_input"),
        (tiny_bert, "encoder", "source"),
    ):
        assert main(["trace", TEXT, "--model", loaded.name]) == 0
        printed, tokens = json.loads(capsys.readouterr().out), loaded.read(TEXT)
        assert printed.pop(f"{name}_ids") == [token.id for token in tokens]
        assert printed.pop(f"{name}_tokens") == [token.piece for token in tokens]
        assert np.shape(printed["attention"].pop(kind)) == (3, 4, len(tokens), len(tokens))
        assert printed.pop("attention") == {}
        assert printed.keys() == {"model", "translation", "predicted_tokens"}


def test_traces_target_is_a_continuation_or_a_second_sentence(tiny_gpt, tiny_bert, capsys):
    assert main(["trace", "The dog", "--target", "bit the man", "--model", tiny_gpt.name]) == 0
    assert json.loads(capsys.readouterr().out)["translation"] == "bit the man"
    assert main(["trace", "dog", "--target", "man", "--model", tiny_bert.name]) == 0
    assert (
        json.loads(capsys.readouterr().out)["source_tokens"] == "[CLS] dog [SEP] man [SEP]".split()
    )


@pytest.mark.parametrize("model", ["tiny", "tiny_gpt", "tiny_bert"])
def test_generate_is_greedy_unless_told_how_to_sample(model, request, capsys):
    loaded, text = request.getfixturevalue(model), "The dog [MASK] the old [MASK]."
    flags = ["--temperature", "3", "--top-k", "30", "--top-p", "0.9", "--seed", "-4"]
    greedy, drawn = (loaded.generate(text, 6, each) for each in (None, Sampling(3, 30, 0.9, -4)))
    for given in ([], flags):
        assert main(["generate", text, "--model", loaded.name, "--tokens", "6", *given]) == 0
    assert capsys.readouterr().out == f"{greedy}\n{drawn}\n"
    assert greedy != drawn


@pytest.mark.parametrize(
    "given",
    "tokens=0 tokens=1.5 temperature=-1 temperature=nan top-k=-1 top-p=0 top-p=2 seed=x".split(),
)
def test_generate_refuses_a_bad_value_before_it_opens_the_model(given, capsys):
    assert main(["generate", "Hi", "--model", "nowhere", f"--{given}"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert f"{given.split('=')[0]} must be" in line


def test_a_model_of_one_stack_names_the_command_to_use(tiny_gpt, tiny_bert, tmp_path, capsys):
    (tmp_path / "a.tsv").write_text("안녕\tHi", encoding="utf-8")
    assert main(["translate", "Hi", "--model", tiny_gpt.name]) == 2
    assert main(["evaluate", str(tmp_path / "a.tsv"), "--model", tiny_bert.name]) == 2
    lines = capsys.readouterr().err.splitlines()
    assert ["headscope generate" in line for line in lines] == [True, True]
