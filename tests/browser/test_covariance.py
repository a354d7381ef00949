import re

import pandas as pd
from playwright.sync_api import expect

from benchmarks.serving import settle

CHART = "document.querySelector('.js-plotly-plot')"


def hover_values(page, panel):
    """What the pointer would show on each pixel of one of the six panels."""
    return [float(text) for text in page.evaluate(f"{CHART}.data[{3 * panel + 1}].text")]


def download_table(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    return pd.read_csv(download.value.path()).set_index("Structure")


def test_a_click_picks_the_pixel_and_the_address_keeps_it(app, page):
    app.open(page, "/covariance?corpus=digits&size=8+x+8&class=3")
    box = page.locator(".js-plotly-plot .nsewdrag").nth(3).bounding_box()
    assert box["y"] + box["height"] < 720
    page.mouse.move(box["x"] + box["width"] * 5.5 / 8, box["y"] + box["height"] * 6.5 / 8, steps=3)
    expect(page.locator(".hovertext")).to_contain_text("row 7, column 6")
    page.mouse.down()
    page.mouse.up()
    expect(page.get_by_label("Row", exact=True)).to_have_value("7")
    expect(page).to_have_url(re.compile("row=7"))

    app.open(page, page.url.removeprefix(app.url))
    expect(page.get_by_label("Column", exact=True)).to_have_value("6")
    diagonal, band, full = (hover_values(page, panel) for panel in (1, 3, 4))
    assert diagonal == [float(pixel == 6 * 8 + 5) for pixel in range(64)]
    assert band[6 * 8 + 4] == full[6 * 8 + 4] != 0
    for picture in ("Training letters", "Inverse: Band N2"):
        expect(page.get_by_alt_text(picture)).to_be_visible()


def test_the_full_matrix_breaks_down_with_few_examples(app, page):
    app.open(page, "/covariance?corpus=digits&size=8+x+8")
    plenty = download_table(page)
    page.get_by_role("slider", name="Training examples a class").press("Home")
    expect(page.get_by_text("With up to 5 examples a class")).to_be_visible()
    settle(page)
    few = download_table(page)
    likelihood = "Held-out log likelihood a pixel"
    assert few[likelihood].idxmin() == "Full"
    assert plenty[likelihood]["Full"] > plenty[likelihood]["Diagonal"]
    assert few["Parameters a class"]["Full"] == 64 * 65 / 2


def test_settings_that_no_longer_apply_give_way(app, page):
    page.goto(app.url + "/covariance?corpus=digits&class=z&examples=499&row=14&column=2")
    expect(page.get_by_label("Row", exact=True)).to_have_value("14")
    page.get_by_role("combobox", name="Size").click()
    page.get_by_role("option", name="8 x 8").click()
    expect(page.get_by_label("Row", exact=True)).to_have_attribute("max", "8")
    settle(page)
    assert len(hover_values(page, 1)) == 64
    assert sum(hover_values(page, 1)) == 1
    expect(page.get_by_text("examples of 0.")).to_be_visible()
