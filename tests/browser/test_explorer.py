import re

import numpy as np
import pytest
from playwright.sync_api import expect

from headscope.model.ablation.alignment import alignment_scores
from headscope.viz.figures.palette import WEIGHTS
from tests.browser.charts import choose, click_at, explored, open_page

TYPED = "개가 개를 보고 개가 웃었다."  # with repeated tokens
TABS = {
    "encoder": "Encoder self-attention",
    "decoder": "Masked decoder attention",
    "cross": "Encoder-decoder attention",
}
STEP = 1e-5  # weights travel as 16-bit numbers


def ticks(page, axis):
    return [text.strip() for text in page.locator(f".hs-plot .{axis}tick").all_text_contents()]


def name_of(token):
    return f"[{token.role}]" if token.is_special else token.text


def expect_head(page, title):
    expect(page.locator(".hs-main h3 span")).to_have_text(title)


def test_it_opens_on_the_example_at_the_best_aligning_head(page, visit, ko_en, opening):
    visit()
    scores = alignment_scores(ko_en.model, opening)
    layer, head = np.unravel_index(scores.argmax(), scores.shape)
    expect(page.locator(".hs-translation")).to_have_text(opening.translation)
    expect_head(page, f"Layer {layer + 1}, head {head + 1}")
    np.testing.assert_allclose(explored(page), opening.weights("cross")[layer, head], atol=STEP)
    assert "피자pizza" in [tick.replace(" ", "") for tick in ticks(page, "x")]
    expect(page.locator(".hs-thumbnails button")).to_have_count(scores.size + len(scores))
    values = " ".join(f"{weight:.2f}" for weight in explored(page).ravel())
    expect(page.locator(".hs-values")).to_have_text(values)


@pytest.mark.kept_page
def test_a_typed_sentence_shows_its_trace_in_all_three_kinds(page, visit, type_sentence, ko_en):
    visit()
    type_sentence(TYPED)
    trace = ko_en.run(TYPED)
    expect(page.locator(".hs-translation")).to_have_text(trace.translation)
    expect(page.locator(".hs-plot .xtick").first).to_contain_text("개")
    for kind, tab in TABS.items():
        choose(page, tab)
        choose(page, "Layer 2, head 3")
        record = trace.attention(kind)[1]
        mask = record.mask if kind == "decoder" else False
        np.testing.assert_allclose(
            explored(page), np.where(mask, np.nan, record.weights[2]), atol=STEP
        )
        expect(page.locator(".hs-plot .js-fill")).to_have_count(int(kind == "decoder"))

        for tick, token in zip(ticks(page, "x"), record.key_tokens, strict=True):
            assert tick.lstrip("-").startswith(name_of(token))
        rows = zip(ticks(page, "y"), record.query_tokens, strict=True)
        for position, (tick, read) in enumerate(rows):
            if kind == "encoder":
                assert tick.endswith(name_of(read))
            else:
                names = [name_of(read), name_of(trace.predicted_tokens[position])]
                assert [part.lstrip("-") for part in tick.split(" → ")] == names

        choose(page, "Layer 2, mean of all heads")
        mean = np.where(mask, np.nan, record.weights.mean(0))
        np.testing.assert_allclose(explored(page), mean, atol=STEP)


def test_switching_needs_no_server(page, address, opening):
    connected = [True]

    def relay(socket):
        server = socket.connect_to_server()
        socket.on_message(lambda message: server.send(message) if connected[0] else None)

    page.route_web_socket(re.compile("stream"), relay)
    page.goto(f"{address}/?layer=1&head=1")
    page.wait_for_selector(".hs-plot .main-svg")
    connected[0] = False
    choose(page, TABS["encoder"])
    for key in ("ArrowRight", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    np.testing.assert_allclose(explored(page), opening.weights("encoder")[1, 2], atol=STEP)


@pytest.mark.kept_page
def test_the_first_frame_of_another_head_has_its_colours(page, visit, opening):
    visit(layer=4, head=1)
    weights = opening.weights("cross")[3, 1]
    reds = page.evaluate(
        """([rows, columns]) => {
            document.querySelector('[data-head="4/2"]').click();
            const canvas = document.querySelector(".hs-values"), pen = canvas.getContext("2d");
            return Array.from({length: rows * columns}, (_, at) => pen.getImageData(
                (at % columns + 0.1) * canvas.width / columns,
                (Math.floor(at / columns) + 0.1) * canvas.height / rows, 1, 1).data[0]);
        }""",
        weights.shape,
    )
    stops = [int(colour[1:3], 16) for colour in WEIGHTS["light"]]
    expected = np.interp(weights.ravel(), np.linspace(0, 1, len(stops)), stops)
    np.testing.assert_allclose(reds, expected, atol=2)


def test_the_chart_is_never_blank_or_rebuilt_while_the_server_follows(page, visit):
    visit(layer=1, head=1)
    page.evaluate("""() => {
        const frame = document.querySelector('.hs-frame');
        window.blankFrames = 0;
        (function watch() {
            if (!frame.isConnected || !frame.querySelector('.hm image')) window.blankFrames++;
            requestAnimationFrame(watch);
        })();
    }""")
    for head in (2, 3, 4):
        page.keyboard.press("ArrowRight")
        expect(page).to_have_url(re.compile(f"head={head}"))
    choose(page, TABS["decoder"])
    expect(page).to_have_url(re.compile("kind=decoder"))
    assert page.evaluate("window.blankFrames") == 0


@pytest.mark.kept_page
def test_pointing_at_a_token_shows_its_lines_heads_and_sentence(page, visit, opening):
    visit(layer=3, head=2)
    choose(page, "More detail")
    explored(page)
    query = [token.text for token in opening.predicted_tokens].index("pizza")
    box = page.locator(".hs-plot .ytick").nth(query).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    rows = opening.weights("cross")[2, :, query]

    def weights(selector):
        return page.locator(selector).evaluate_all("all => all.map(one => +one.dataset.weight)")

    strongest = opening.encoder.tokens[rows[1].argmax()].text
    sentence = rf"To predict pizza, .*{re.escape(strongest)}.*\({rows[1].max():.2f}\)"
    expect(page.locator(".hs-caption")).to_have_text(re.compile(sentence))
    np.testing.assert_allclose(weights(".hs-line"), rows[1], atol=STEP)
    np.testing.assert_allclose(weights(".hs-lines rect[data-weight]"), rows.ravel(), atol=STEP)

    page.mouse.down()
    page.mouse.up()
    page.mouse.move(box["x"] + box["width"] + 40, box["y"] - 60)  # another row
    expect(page).to_have_url(re.compile(f"query={query}"))
    expect(page.locator(".hs-caption")).to_contain_text("To predict pizza")


@pytest.mark.kept_page
def test_pressing_a_cell_keeps_its_row_in_focus(page, visit):
    visit()
    box = page.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 10, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + 11, box["y"] + 10)
    expect(page.locator(".hs-caption")).to_contain_text("To predict Cheol")


@pytest.mark.kept_page
def test_the_arrow_keys_work_after_typing_and_clicking_the_picture(page, visit):
    visit(layer=1, head=1)
    page.get_by_role("textbox", name="Sentence", exact=True).press("ArrowRight")
    expect_head(page, "Layer 1, head 1")
    click_at(page, page.locator(".ytick").first)
    page.keyboard.press("ArrowLeft")
    expect_head(page, "Layer 1, mean of all heads")


@pytest.mark.kept_page
def test_merged_words_sum_their_tokens(page, visit, opening):
    visit(layer=4, head=1)
    choose(page, "More detail")
    page.get_by_label("Merge subwords into words").check()
    assert [re.match("[가-힣]*", tick)[0] for tick in ticks(page, "x")[:2]] == ["철수는", "오늘"]
    assert ticks(page, "y")[:2] == ["[start] → Cheolsu", "Cheolsu → ate"]
    rows = [token.text for token in opening.predicted_tokens].index("ate")
    columns = [token.text for token in opening.encoder.tokens].index("오늘")
    expected = opening.weights("cross")[3, 0, :rows, :columns].sum(1).mean()
    assert explored(page)[0, 0] == pytest.approx(expected, abs=3 * STEP)  # a sum of three
    for tab in TABS.values():
        choose(page, tab)
        np.testing.assert_allclose(np.nansum(explored(page), axis=1), 1, atol=1e-4)


def test_the_map_opens_each_part_and_the_choice_survives(page, visit):
    visit(layer=2, head=5)
    choose(page, "More detail")
    choose(page, "Masked attention")
    expect(page.get_by_role("button", name=TABS["decoder"])).to_have_attribute(
        "aria-pressed", "true"
    )
    choose(page, "Layer 3, head 7")
    choose(page, "Target + position")
    expect(page.locator(".hs-chart").last).to_contain_text("[start]")
    open_page(page, "Attention")
    for _ in range(2):
        expect_head(page, "Layer 3, head 7")
        expect(page.locator(".hs-main h3")).to_contain_text("masked")
        page.reload()


@pytest.mark.kept_page
def test_a_long_sentence_can_be_zoomed_to_its_labels(page, visit):
    visit(text="나는 오늘 학교에 갔다. " * 20, kind="encoder")
    assert np.diff(page.evaluate("document.querySelector('.hs-plot').layout.xaxis.tickvals"))[0] > 1
    box = page.locator(".hs-plot .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 100, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + 135, box["y"] + 135, steps=4)
    page.mouse.up()
    expect(page.locator(".hs-values")).to_contain_text("0.0")
    shown = page.evaluate("document.querySelector('.hs-plot').layout.xaxis.tickvals")
    assert set(np.diff(shown)) == {1}
    choose(page, "Show all")
    expect(page.locator(".hs-values")).to_be_empty()


def test_the_colours_follow_a_change_of_theme(page, visit):
    visit()
    lowest = "document.querySelector('.hs-plot').data[0].colorscale[0][1]"
    light = page.evaluate(lowest)
    page.emulate_media(color_scheme="dark")
    page.wait_for_function(f"light => {lowest} !== light", arg=light)


@pytest.mark.parametrize("size", [(1366, 768), (1920, 1080)])
@pytest.mark.kept_page
def test_the_pages_fit_without_scrolling(page, visit, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    visit()
    for name in ("Attention", "Positional encoding", "Inside a layer", "Decoding", "Experiments"):
        caption = page.locator(".hs-caption").text_content()
        open_page(page, name)
        if name != "Attention":
            expect(page.locator(".hs-caption")).not_to_have_text(caption)
        main = page.get_by_test_id("stMain")
        assert main.evaluate("main => [main.scrollWidth, main.scrollHeight]") == list(size)
        pictures = page.locator(".hs-bands, .hs-chart").all()
        assert max(each.bounding_box()["height"] for each in pictures) > size[1] * 0.4
