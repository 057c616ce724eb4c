"""report.html in headless Chromium."""

import shutil

import pytest

from helpers import AWKWARD, chain, made_up_result, need, need_module, random_tree


@pytest.fixture(scope="module")
def browser():
    need(shutil.which("chromium"), "chromium on the PATH")
    need_module("playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])


@pytest.fixture
def open_report(browser, tmp_path):
    page, trouble = browser.new_page(), []
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    page.on("console", trouble.append)
    page.on("request", lambda request: request.url.endswith("report.html") or trouble.append(request.url))

    def open_report(result, **options):
        result.report(tmp_path / "report.html", **options)
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_function("() => view.drawn")
        return page

    yield open_report
    page.close()
    assert not trouble


def test_labels_stay_text(open_report):
    result = made_up_result(random_tree(7), AWKWARD, {AWKWARD[0]: AWKWARD})
    page = open_report(result, title=AWKWARD[0], color_by=AWKWARD[0])
    assert page.inner_text("h1") == AWKWARD[0]
    page.fill("#search", "</SCRIPT>")
    assert page.inner_text("#details h3") == AWKWARD[0]
    page.click("#edges tbody tr:last-child")
    assert sorted(page.inner_text("#members").split("\n")) == sorted(AWKWARD)
    assert page.locator("img").count() == 0


def test_clicking_sorting_and_zooming(open_report, result):
    page = open_report(result)
    assert "2,000 replicates at each of 10 scales" in page.inner_text("#methods")
    x, y = page.evaluate("() => [view.x(view.n + 2), view.y(view.row[view.n + 2])]")
    page.click("#tree", position={"x": x, "y": y})
    assert f"{result.edges.au[3]:.3f}" in page.inner_text("#details")
    assert sorted(page.inner_text("#members").split("\n")) == result.members(3)
    page.click("#edges th button:text-is('BP')")
    first_column = page.locator("#edges tbody td:first-child").all_inner_texts()
    assert list(map(int, first_column)) == list(result.edges.bp.sort_values(ascending=False).index)
    page.click("#zoom-in")
    assert page.evaluate("() => view.rows") < 10


@pytest.mark.parametrize("shape", [random_tree, chain])
def test_a_big_tree_keeps_the_page_small(open_report, shape):
    page = open_report(made_up_result(shape(18_637)))
    page.fill("#search", "chunk_12345")
    assert page.inner_text("#details h3") == "chunk_12345"
    assert page.evaluate("() => [view.rows, document.querySelectorAll('*').length < 1000]") == [30, True]


def test_the_notebook_view():
    html = made_up_result(random_tree(7), AWKWARD)._repr_html_()
    assert html.count("<img") == html.count("<table") == 1
    assert "&lt;/script&gt;" in html
