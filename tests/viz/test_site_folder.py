"""`export -o FOLDER/`, what it records for paper, and the workflow that publishes the lessons."""

import gzip
import json
import re
from pathlib import Path

from headscope.cli import main
from headscope.viz.export import site as sites
from headscope.viz.export.page import standalone_page
from headscope.viz.lecture import Lecture
from headscope.viz.lessons import lesson
from headscope.viz.shell.messages import RUNNER
from headscope.viz.step import Step
from headscope.viz.text import strings
from headscope.viz.view import View
from tests.terms import COURSE
from tests.unpacked import unpacked

ROOT = Path(__file__).parents[2]


def export(folder, output, *flags):
    (folder / "a.toml").write_text("format = 3\n[[step]]\nnote = 'Why?'\nanswer = 'SECRET'")
    return main(["export", "--lecture", f"{folder}/a.toml", *flags, "-o", f"{folder}/{output}"])


def everything_in(site):
    files = [gzip.decompress(file.read_bytes()) for file in site.glob("headscope-*.bin")]
    return b"".join([unpacked((site / "index.html").read_bytes()), *files])


def test_a_students_copy_leaves_no_answer_of_an_earlier_export_and_keeps_other_files(tmp_path):
    site = tmp_path / "course/week 3"
    assert export(tmp_path, "course/week 3/") == 0
    assert b"SECRET" in everything_in(site)
    (site / "mine.bin").write_text("mine")
    assert export(tmp_path, "course/week 3", "--no-answers") == 0
    assert b"SECRET" not in everything_in(site)
    assert (site / "mine.bin").read_text() == "mine"


def test_a_page_of_ones_own_is_not_written_over(tmp_path, capsys):
    (tmp_path / "index.html").write_text("mine")
    assert export(tmp_path, "") == 2
    assert "index.html is not Headscope's" in capsys.readouterr().err
    assert export(tmp_path, "index.html/") == 2
    assert (tmp_path / "index.html").read_text() == "mine"


def test_an_earlier_site_under_another_name_keeps_its_files(tmp_path, capsys):
    assert export(tmp_path, "one.html") == export(tmp_path, "") == 0  # one file needs no others
    (tmp_path / "index.html").rename(tmp_path / "week 1.html")
    files = {*tmp_path.iterdir()}
    assert export(tmp_path, "", "--no-answers") == 2
    assert "week 1.html needs the files" in capsys.readouterr().err
    assert {*tmp_path.iterdir()} == files


def test_runs_that_cannot_be_stored_are_not_kept_in_memory(monkeypatch):
    def kept():
        exported = sites.Site(RUNNER, strings("en"), {"en": Lecture(step=[step])})
        stored = [name for name in exported.blocks() if name.startswith("trace")]
        assert len(stored) == len(exported._fixed)
        return len(stored)

    step = Step(view=View(page="positions"), sentences=[{"text": "물"}, {"text": "밥"}])
    assert kept() == 3
    monkeypatch.setattr(sites, "_MOST_KEPT", 1)
    assert kept() == 1
    monkeypatch.setattr(sites, "_LARGEST_TRACE", 1)
    assert kept() == 0


def test_paper_gets_the_answers_picture_unless_the_answer_is_withheld():
    def printed_view(lecture):
        blocks = standalone_page(lecture, RUNNER, strings("en")).blocks
        name = read(blocks["site"])["languages"]["en"]["steps"][0]["on_paper"]["recording"]
        return read(blocks[name])["content"]["view"]

    def read(block):
        packed = gzip.decompress(block)
        return json.loads(packed[4 : 4 + int.from_bytes(packed[:4], "little")])

    step = Step(answer="So", printed="masked=1", view=View(page="inside", part="whiteboard"))
    assert printed_view(Lecture(step=[step]))["masked"]
    assert not printed_view(Lecture(step=[step]).without_answers())["masked"]
    assert Step().on_paper(View(frame=0, stage=0)) == View()


def test_the_front_page_links_to_all_that_the_workflow_publishes():
    workflow = (ROOT / ".github/workflows/pages.yml").read_text()
    front = (ROOT / "deploy/index.html").read_text(encoding="utf-8")
    assert f"LESSONS: {' '.join(COURSE)}" in workflow
    expected = {}
    for name in COURSE:
        for language, suffix, label in (("en", "", "one file"), ("ko", ".ko", "파일 하나")):
            expected[f"{name}{suffix}/"] = lesson(language, name).title
            expected[f"{name}{suffix}.html"] = label
    assert dict(re.findall(r'<a href="([^"]+)"[^>]*>([^<]+)</a>', front)) == expected
