import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from comnivore.evaluation.scores import score
from comnivore.report.pages import comparison_page, discovery_page, evaluation_page
from comnivore.settings import Settings
from comnivore.training.findings import Findings
from tests.helpers import sets_of_images, unchecked_rows

MARKUP = "\"'><xmp class=injected>&amp;{{ 7 }}" + "W" * 50
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
DESKTOP, PHONE = 1280, 340
WITH_MARKUP = ["images", "texts", "table", "evaluation", "comparison", "discovery"]
OTHERS = ["regression", "100 classes", "500 columns", "baseline", "no label", "no link"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


def comparison(name):
    scores = {"worst_group": [0.6, 0.9, None], "average": [0.8, 0.93, None], "training_mix": 0.97}
    spreads = {f"{column}_sd": [0.01, 0.02, None] for column in scores}
    words = {"method": ["erm", "auto", "dfr"], "labels": name, "note": ["", "", name]}
    table = pd.DataFrame({**words, **scores, **spreads, "seconds": 2.0})
    table.attrs = {"metric": "accuracy", "seeds": 3}
    return comparison_page(table)


@pytest.fixture(scope="module")
def pages(fit, summary_of, discovery_of, tmp_path_factory):
    """Every kind of page, with markup wherever the user's data supplies a name."""
    classes = (f"{MARKUP} a", f"{MARKUP} b")
    graph = discovery_of([MARKUP, "other", f"{MARKUP} y"], [(0, 2), (1, 2)], f"{MARKUP} y")
    image = tmp_path_factory.mktemp("images") / f"{MARKUP}.png"
    Image.new("RGB", (300, 200), "teal").save(image)

    def marked_up(kind, sets=None, **rows):
        training, findings = fit(kind, classes=classes, name=MARKUP)
        findings.held_out[5] = findings.ordinary_held_out[5] = [0.97, 0.03]
        changes = {"notes": (MARKUP,), "discovery": graph, "settings": Settings(avoid=(MARKUP,))}
        return summary_of(replace(training, **rows), findings, sets=sets, **changes)

    views = sets_of_images([image], [("pixels", "original"), ("pixels", "blur")])
    training, findings = fit("table")
    numbers = replace(training, y=training.y + np.linspace(0, 1, 400), classes=())
    columns = [f"column {k}" for k in range(501)]
    wide = discovery_of(columns, [(k, 500) for k in range(500)], columns[-1])
    dropped = tuple(replace(findings.shortcuts[0], name=name) for name in columns[:200])
    summaries = {
        "images": marked_up("images", views, rows=unchecked_rows("image", [image] * 400)),
        "texts": marked_up("texts"),
        "table": marked_up("table"),
        "regression": summary_of(
            numbers, findings, held_out=numbers.y + 0.1, ordinary_held_out=training.y + 0.5
        ),
        "100 classes": summary_of(*fit("images", classes=columns[:100], rows=4000)),
        "500 columns": summary_of(training, findings, shortcuts=dropped, discovery=wide),
        "baseline": summary_of(training, Findings(), settings=Settings(method="dfr")),
    }
    unseen = score(training.y * 2, findings.held_out, [*classes, MARKUP], findings.groups)
    return {name: summary.to_html() for name, summary in summaries.items()} | {
        "evaluation": evaluation_page(unseen),
        "comparison": comparison(MARKUP),
        "discovery": discovery_page(graph),
        "no label": discovery_page(discovery_of("abc", [(0, 1), (1, 2), (2, 1)])),
        "no link": discovery_page(discovery_of("abc", [], "c")),
    }


@pytest.fixture
def show(tab, tmp_path):
    """Opens a page with every fold open, and fails on any console message or outside request."""
    file, trouble = tmp_path / "page.html", []

    def note_request(request):
        if request.url != file.as_uri() and not request.url.startswith("data:"):
            trouble.append(request.url)

    def note(message):
        trouble.append(str(message))

    def open_page(html, width=DESKTOP):
        file.write_text(html, encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": 720})
        tab.goto(file.as_uri())
        tab.eval_on_selector_all("details", "all => all.forEach(fold => fold.open = true)")
        return tab

    listeners = {"request": note_request, "console": note, "pageerror": note}
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert trouble == []


@pytest.mark.parametrize("name", WITH_MARKUP + OTHERS)
def test_a_page_is_small_self_contained_and_fits_any_screen(pages, show, name):
    assert len(pages[name].encode()) < 1_000_000
    page = show(pages[name])
    for width in (DESKTOP, PHONE):
        page.set_viewport_size({"width": width, "height": 720})
        assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator("script, :is(a, link):not([href^='data:'])").count() == 0
    assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)")
    plots = page.eval_on_selector_all("svg, .bar", "all => all.map(p => [p.role, p.ariaLabel])")
    assert all(role == "img" and description for role, description in plots)
    assert not {"nan", "nan%", "None"} & set(page.inner_text("body").split())
    if name in WITH_MARKUP:
        assert page.locator(".injected").count() == 0
        assert MARKUP in page.inner_text("body")


def test_markup_stays_text_in_plots_and_file_names(pages, show):
    page = show(pages["images"])
    assert page.locator("img").first.get_attribute("alt") == f"{MARKUP}.png"
    assert MARKUP in page.locator(".graph title").all_text_contents()
    assert f"{MARKUP} causes" in page.locator(".graph").get_attribute("aria-label")
    assert page.locator(".views figcaption").all_inner_texts()[:2] == ["original", "blur"]


def test_the_first_screen_has_the_verdict_and_both_models(fit, summary_of, show):
    page = show(summary_of(*fit("texts")).to_html())
    first = page.locator("section").first
    box = first.bounding_box()
    assert box["y"] + box["height"] < 720
    assert page.inner_text("h1") == "Shortcut found: background"
    assert first.locator("strong").all_inner_texts() == ["0.0%", "100%", "95.0%", "100%"]
    assert "The groups were inferred" in first.inner_text()
    assert set(page.locator("mark").all_inner_texts()) == {"ocean"}


def test_colour_is_never_the_only_difference(pages, show):
    page = show(pages["texts"])

    def style(selector, name):
        return page.eval_on_selector(selector, f"element => getComputedStyle(element).{name}")

    assert style(".bar.plain i", "backgroundImage") != style(
        ".bar:not(.plain) i", "backgroundImage"
    )
    assert style(".grid .rare", "outlineStyle") != style(".grid td:not(.rare)", "outlineStyle")
    assert style("mark", "textDecorationLine") == "underline"


def test_the_comparison_ranks_methods_and_explains_skipped_ones(show):
    page = show(comparison("It needs a validation set."))
    assert page.inner_text("h1") == "Best on the worst group: auto"
    assert page.locator("h3").all_inner_texts() == ["auto", "erm"]
    assert page.inner_text(".note") == "dfr was skipped. It needs a validation set."


def test_in_a_notebook_the_page_keeps_its_styles_to_itself(fit, summary_of, show):
    cell = summary_of(*fit(name=MARKUP))._repr_html_()
    page = show(f"<!doctype html><meta charset=utf-8><link rel=icon href='data:,'>{cell}")
    assert page.frame_locator("iframe").locator("h1").inner_text() == f"Shortcut found: {MARKUP}"
    assert page.locator("h1, style").count() == 0
