import pytest

from tests.browser.charts import go_to, show_detail


def saved_name(page):
    with page.expect_download() as waiting:
        page.get_by_role("button", name="SVG").click()
    return waiting.value.suggested_filename


@pytest.mark.kept_page
def test_the_explorers_pictures_have_different_names(page, visit):
    visit()
    show_detail(page)
    names = set()
    for measure in ("weights", "norm", "rollout"):
        for words in (0, 1):
            go_to(page, kind="encoder", layer=2, head="mean", measure=measure, words=words)
            names.add(saved_name(page))
    assert len(names) == 6


@pytest.mark.kept_page
def test_a_long_name_fits_a_disk_and_still_tells_pictures_apart(page, visit):
    visit()
    changes = dict.fromkeys(["no_encoder_positions", "no_decoder_positions", "other_scaling"], 1)
    view = {"language": "ko", "page": "inside", "off": "cross.1.1", "shuffle": 1} | changes
    names = set()
    for seed, head in (
        (1, 1),
        (1, 2),
        (2, 2),
    ):  # one is in the middle, one at the end
        go_to(page, **view, untrained=seed, head=head)
        names.add(saved_name(page))
    assert len(names) == 3
    assert max(len(name.encode()) for name in names) <= 255
