import csv
import json
import unicodedata

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headscope.model.errors import InputError
from headscope.model.files import decode_lines
from headscope.model.training.pairs import pairs_of, read_pairs
from headscope.model.training.tables import read_table

CLEAN = '안녕.\tHello.\n그가 "네"라고 했다.\t"Yes," he said.\n'
PAIRS = [("안녕.", "Hello."), ('그가 "네"라고 했다.', '"Yes," he said.')]
SAVED = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "cp949": CLEAN.encode("cp949"),
    "decomposed": unicodedata.normalize("NFD", CLEAN).encode(),
    "header": f"\nKorean\tEnglish\n{CLEAN}".encode(),
    "tab in a cell": '안녕.\tHello.\n"그가\t""네""라고 했다."\t"""Yes,"" he said."'.encode(),
    "empty rows": CLEAN.replace("\n", "\n\t\n\n").encode(),
    "trailing tab": CLEAN.replace("\n", "\t\n", 1).encode(),
    "one remark": ("ko\ten\tnote\n" + CLEAN.replace("\n", "\tcheck\n", 1)).encode(),
    "more columns": CLEAN.replace("\n", "\tcredit\n").encode(),
    "spreadsheet": '"안녕."\t"Hello."\n"그가 ""네""라고 했다."\t"""Yes,"" he said."'.encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, form):
    (tmp_path / "a.tsv").write_bytes(SAVED[form])
    assert read_pairs(tmp_path / "a.tsv") == PAIRS


@pytest.mark.parametrize(
    "header",
    [
        "en\tfr",
        "source\treference",
        "Korean sentence\tEnglish (en-US)",
        "src_text\ttgt_text\tnote",
        "한글\t영문",
    ],
)
def test_usual_headers_are_passed_over(tmp_path, header):
    (tmp_path / "a.tsv").write_text(f"{header}\n{CLEAN}", encoding="utf-8")
    assert read_pairs(tmp_path / "a.tsv") == PAIRS


@pytest.mark.parametrize("first", ["English.\tDeutsch.", "12\t21", "translation\tÜbersetzung"])
def test_rows_that_resemble_a_header_or_row_numbers_are_kept(tmp_path, first):
    (tmp_path / "a.tsv").write_text(f"{first}\n34\t43\n", encoding="utf-8")
    assert read_pairs(tmp_path / "a.tsv") == [tuple(first.split("\t")), ("34", "43")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a\tb\nc,d\n", "line 2"),
        (b"a\t\n", "line 1"),
        (b"", "no sentence"),
        (b"1\tA cat.\tCC-BY\n2\tA dog.\tCC-BY", "--columns"),
        (b"id,en,de\n", "no sentence"),
        (b"a,b\nc,d\nYes, sir,Ja\n", "line 3: more than 2 cells"),
        (b'a,b\n"c,d\ne,f\n', "line 2: a quotation mark"),
        ("I don’t\tIch nicht".encode("cp1252"), "UTF-8"),
        (b"\xff\0\xff", "UTF-8"),
    ],
)
def test_a_wrong_file_names_the_cause(tmp_path, content, cause):
    (tmp_path / "a.tsv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_pairs(tmp_path / "a.tsv")


KO_EN = [
    ("네, 내일 갈게요.", "Yes, I will go tomorrow."),
    ('그는 "안녕"이라고 했다.', 'He said "hello".'),
    ("Tom은 왔다; 나는 갔다.", "Tom came; I left."),
]
EN_DE = [
    ("The cat is black.", "Die Katze ist schwarz."),
    ("What do you want?", "Was willst du?"),
    ("I like it, too.", "Mir gefällt es auch."),
    ("She reads.", "Sie liest."),
]
# The rows above the data, and a row's cells: its number, source and target.
LAYOUTS = {
    "plain": ([], "{s}|{t}"),
    "target first": ([], "{t}|{s}"),
    "flash cards": ([], "{t}|{s}|CC-BY 2.0 Attribution: someone #{n}"),
    "ids between": ([], "{n}|{s}|90{n}|{t}"),
    "coded ids": ([], "doc-{n}|{s}|{t}"),
    "language codes": ([], "{a}|{b}|{s}|{t}"),
    "empty columns": ([], "|{s}||{t}|"),
    "remarks": ([], "{s}|{t}|the remark that you made, number {n}"),
    "pandas": (["|{a}|{b}"], "{n}|{s}|{t}"),
    "pandas, unnamed": (["|0|1"], "{n}|{s}|{t}"),
    "roles": (["target|source"], "{t}|{s}"),
    "categories": (["SID|분류|원문|번역문"], "{n}|분류 {n}|{s}|{t}"),
    "provenance": (["text|translation|source"], "{s}|{t}|book {n}"),
    "three languages": (["fr|{b}|{a}"], "Le chat {n}|{t}|{s}"),
    "title": (["My corpus", "", "{a}|{b}"], "{s}|{t}"),
    "wide title": (["Exported by|Kim", "id|{a}|{b}"], "{n}|{s}|{t}"),
}


def save(path, rows, delimiter=","):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        book.active.append(["A cover sheet"])
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([int(cell) if cell.isdecimal() else cell or None for cell in row])
        book.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_in_every_format_gives_the_same_pairs(tmp_path, layout):
    above, cells = LAYOUTS[layout]
    for (a, b), pairs in ((("ko", "en"), KO_EN), (("en", "de"), EN_DE)):
        rows = [line.format(a=a, b=b).split("|") for line in above]
        rows += [cells.format(a=a, b=b, n=n, s=s, t=t).split("|") for n, (s, t) in enumerate(pairs)]
        for name, delimiter in (("a.tsv", "\t"), ("a.csv", ","), ("b.csv", ";"), ("a.xlsx", "")):
            assert read_pairs(save(tmp_path / name, rows, delimiter), (a, b)) == pairs, name


@pytest.mark.parametrize(
    "record",
    [
        lambda ko, en: {"id": 7, "translation": {"en": en, "ko": ko}},
        lambda ko, en: {"target": {"text": en}, "source": {"text": ko}},
        lambda ko, en: {"answer": en, "question": ko},
    ],
)
def test_json_lines(tmp_path, record):
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps(record(*pair)) for pair in KO_EN))
    assert read_pairs(tmp_path / "a.jsonl", ("ko", "en")) == KO_EN


@pytest.mark.parametrize("item", [lambda ko, en: {"en": en, "ko": ko}, lambda *pair: pair])
@pytest.mark.parametrize(("indent", "encoding"), [(None, "utf-8"), (2, "utf-16")])
def test_one_json_array(tmp_path, item, indent, encoding):
    file, pairs = tmp_path / "a.json", KO_EN * 400  # longer than a line may be
    file.write_text(json.dumps([item(*pair) for pair in pairs], indent=indent), encoding)
    assert read_pairs(file, ("ko", "en")) == pairs
    file.write_text(json.dumps([item(*pair) for pair in [*KO_EN, ("네.", None)]]))
    with pytest.raises(InputError, match=r"item 4: column \w+ is empty"):
        read_pairs(file, ("ko", "en"))
    file.write_text(file.read_text()[:-1])
    with pytest.raises(InputError, match="not one valid JSON array"):
        read_pairs(file)


@pytest.mark.parametrize("ending", ["", "\t", "\tcredit"])
@pytest.mark.parametrize("damaged", range(len(EN_DE)))
def test_a_stray_tab_is_named_in_any_row(tmp_path, ending, damaged):
    lines = [f"{source}\t{target}{ending}" for source, target in EN_DE]
    lines[damaged] = lines[damaged].replace(" ", "\t", 1)
    (tmp_path / "a.tsv").write_text("\n".join(lines), encoding="utf-8")
    with pytest.raises(InputError, match=f"line {damaged + 1}: more than"):
        read_pairs(tmp_path / "a.tsv", ("en", "de"))


@pytest.mark.parametrize(("pairs", "languages"), [(KO_EN, ("ko", "en")), (EN_DE, ("en", "de"))])
def test_files_joined_in_two_orders_are_named_at_the_seam(tmp_path, pairs, languages):
    file = save(tmp_path / "a.csv", [*pairs, *pairs, *(pair[::-1] for pair in pairs)])
    for way, columns in ((languages, ""), (languages[::-1], "2,1")):
        with pytest.raises(InputError, match=f"line {2 * len(pairs) + 1}: .* changed places"):
            read_pairs(file, way, columns)


def test_a_sentence_that_quotes_the_other_language_is_not_swapped(tmp_path):
    korean = [*KO_EN, ("OK!", "OK!"), ("안녕이라고 해.", "Say 안녕.")]
    assert read_pairs(save(tmp_path / "a.csv", korean), ("ko", "en")) == korean
    german = [*EN_DE, ("I like Beatles songs.", "Ich mag The Beatles."), ("Pardon?", "Was?")] * 2
    assert read_pairs(save(tmp_path / "a.csv", german), ("en", "de")) == german


@pytest.mark.parametrize("text", ["3×4 = 12°", "a·b", "ㅋㅋ", "안녕"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_short_text_is_not_taken_for_another_encoding(text, encoding):
    assert decode_lines(text.encode(encoding), "a") == [text]


def test_aligned_files_are_read_in_either_order_and_must_be_as_long(tmp_path):
    files = [tmp_path / "a.ko", tmp_path / "a.en"]
    for file, sentences in zip(files, zip(*KO_EN, strict=True), strict=True):
        file.write_text("\n".join(sentences), encoding="utf-8")
    for order in (files, files[::-1]):
        assert pairs_of(read_table(*order), ("ko", "en"), "") == KO_EN
    files[1].write_text("Only one.")
    with pytest.raises(InputError, match="3 and 1 lines"):
        read_table(*files)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("en\tfr\n가\tb", "1,2"),
        ("source\ttarget\nb\t가", "target, Source"),
        ("나\t가\tb\n다\t라\tc", "2,3"),
        ("id\t분류\t질문\t번역문\n1\t일상\t가\tb", "질문,번역문"),
        ("A title\nfoo\tbar\tbaz\n나\t가\tb", "bar,baz"),
    ],
)
def test_columns_that_contradict_or_cannot_be_told_apart_have_to_be_named(tmp_path, text, columns):
    (tmp_path / "a.tsv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match="--columns SOURCE,TARGET"):
        read_pairs(tmp_path / "a.tsv", ("ko", "en"))
    assert read_pairs(tmp_path / "a.tsv", ("ko", "en"), columns)[0] == ("가", "b")
    for wrong in ("1", "1,1", "1,9", "1,2,3"):
        with pytest.raises(InputError, match="must name two"):
            read_pairs(tmp_path / "a.tsv", ("ko", "en"), wrong)


def test_a_category_does_not_stand_in_for_an_empty_source(tmp_path):
    rows = [["분류", "원문", "번역문"], ["일상", "", "Hello."], ["학교", "", "Good night."]]
    with pytest.raises(InputError, match="--columns"):
        read_pairs(save(tmp_path / "a.csv", rows), ("ko", "en"))


def test_a_cell_may_have_several_lines(tmp_path):
    rows = [["One.\nTwo.", "Eins.\nZwei."], ["Three.", "Drei."]]
    pairs = read_pairs(save(tmp_path / "a.tsv", rows, "\t"))
    assert pairs == [("One. Two.", "Eins. Zwei."), ("Three.", "Drei.")]


unquoted = st.from_regex(r'"?x[xy,;" ]{0,5}y|x[y,;]{0,3}"', fullmatch=True).map(
    lambda text: " ".join(text.split())
)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(unquoted, unquoted), min_size=1))
def test_bare_quotation_marks_and_commas_never_join_or_split_rows(tmp_path_factory, pairs):
    file = tmp_path_factory.getbasetemp() / "bare.tsv"
    file.write_text("".join(f"{source}\t{target}\n" for source, target in pairs))
    assert read_pairs(file) == pairs
