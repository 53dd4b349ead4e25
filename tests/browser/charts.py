"""Reading what the browser drew."""

import numpy as np


def drawn(page, name, field="z", chart=0):
    """One named trace, after Plotly or web/plot has decoded the figure's arrays."""
    values = (
        page.locator(".hs-chart .hs-plot:has(svg)")
        .nth(chart)
        .evaluate(
            """(plot, [name, field]) => Array.from(
            (plot._fullData ?? plot.figure.blocks.flatMap(block => block.traces))
                .find(trace => trace.name === name)[field],
            row => row.length ? Array.from(row) : row)""",
            [name, field],
        )
    )
    return np.array(values, dtype=float)


def explored(page):
    page.wait_for_selector(".hs-heatmap[aria-busy=false]")
    return np.array(page.evaluate("document.querySelector('.hs-plot').data[0].z"), dtype=float)


def choose(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def as_lecturer(page, name):
    """Chooses from the menu "For lecturers"."""
    if not page.locator(".hs-actions").is_visible():
        choose(page, "For lecturers")
    choose(page, name)


def show_detail(page):
    disclosure = page.locator(".hs-explorer nav > [aria-expanded]")
    if disclosure.get_attribute("aria-expanded") == "false":
        disclosure.click()


def open_page(page, name):
    if name == "Lecture":
        as_lecturer(page, name)
    elif name == "Find a head":
        open_page(page, "Attention")
        page.wait_for_selector(".hs-stage[aria-busy=false]")
        show_detail(page)
        choose(page, name)
    else:
        page.locator(".hs-tabs-page").get_by_text(name, exact=True).click()


def click_at(page, locator, across=0.5, down=0.5):
    """Plotly covers its charts with a layer of its own, which Playwright will not click through."""
    box = locator.bounding_box()
    page.mouse.click(box["x"] + box["width"] * across, box["y"] + box["height"] * down)


def download(page, button):
    with page.expect_download() as waiting:
        page.get_by_role("button", name=button).first.click()
    return waiting.value.path().read_bytes()


def go_to(page, /, **query):
    """As Back and Forward do, which is much quicker than loading the page again."""
    page.evaluate(
        """query => {
            history.pushState(null, "", `?${new URLSearchParams(query)}`);
            dispatchEvent(new PopStateEvent("popstate"));
        }""",
        query,
    )
    page.wait_for_selector(".hs-stage[aria-busy=false]")


def settle(page):
    """Until the fonts have come, each plot has its present size, and nothing moves."""
    # Unlike `evaluate`, this has a time limit.
    page.wait_for_function("""async () => {
        await new Promise(requestAnimationFrame);
        await document.fonts.ready;
        return new Promise(requestAnimationFrame);
    }""")
    # A function, since a bare expression is evaluated anew at each try, which an export forbids.
    page.wait_for_function(
        """() => [...document.querySelectorAll(".hs-plot:not(.hs-still *)")].every(plot =>
            plot.layout?.width === plot.clientWidth && plot.layout.height === plot.clientHeight)
            && !document.querySelector("[data-moving]")"""
    )
