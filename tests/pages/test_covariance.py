import re

import pandas as pd
from playwright.sync_api import expect

from tests.support.serving import settle
from tests.support.views import check_view


def reading(page, panel, row, column):
    """Point at a pixel of an 8 x 8 panel, and return the value that it shows."""
    figure = page.locator(".st-key-pixel-picker figure", has_text=panel)
    width = figure.locator("img").bounding_box()["width"]
    spot = {"x": width * (column - 0.5) / 8, "y": width * (row - 0.5) / 8}
    figure.locator("img").hover(position=spot)
    expect(figure.locator("output")).to_contain_text(f"row {row}, column {column}")
    return float(figure.locator("output").inner_text().split(":")[1])


def download_table(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    return pd.read_csv(download.value.path()).set_index("Structure")


def test_a_click_picks_the_pixel_and_the_address_keeps_it(app, page):
    app.open(page, "/covariance?corpus=digits&size=8+x+8&class=3")
    expect(page.get_by_alt_text("Band N2, for row")).to_be_in_viewport(ratio=1)
    reading(page, "Band N2", 7, 6)
    page.mouse.down()
    page.mouse.up()
    expect(page.get_by_role("spinbutton", name="Row")).to_have_value("7")
    expect(page).to_have_url(re.compile("row=7"))

    app.open(page, page.url.removeprefix(app.url))
    expect(page.get_by_alt_text("Full, for row 7, column 6")).to_be_visible()
    assert [reading(page, "Diagonal", 7, column) for column in (5, 6)] == [0, 1]
    assert reading(page, "Band N2", 7, 5) == reading(page, "Full", 7, 5) != 0
    for picture in ("Training letters", "Inverse: Band N2"):
        expect(page.get_by_alt_text(picture)).to_be_visible()


def test_the_full_matrix_breaks_down_with_few_examples(app, page):
    app.open(page, "/covariance?corpus=digits&size=8+x+8")
    plenty = download_table(page)
    page.get_by_role("slider", name="Training examples a class").press("Home")
    expect(page.get_by_text("With up to 5 examples a class")).to_be_visible()
    expect(page.get_by_text("The full matrix has collapsed.")).to_be_in_viewport(ratio=1)
    expect(page.locator(".likelihoods")).to_be_in_viewport(ratio=1)
    settle(page)
    few = download_table(page)
    likelihood = "Held-out log likelihood a pixel"
    assert few[likelihood].idxmin() == "Full"
    assert plenty[likelihood]["Full"] > plenty[likelihood]["Diagonal"]
    assert few["Parameters a class"]["Full"] == 64 * 65 / 2


def test_settings_that_no_longer_apply_give_way(app, page):
    app.open(page, "/covariance?corpus=digits&class=z&examples=499&row=14&column=2")
    expect(page.get_by_role("spinbutton", name="Row")).to_have_value("14")
    expect(page.get_by_text("Class: there is no “z” here")).to_be_visible()
    page.get_by_role("combobox", name="Size").click()
    page.get_by_role("option", name="8 x 8").click()
    expect(page.get_by_role("spinbutton", name="Row")).to_have_attribute("max", "8")
    settle(page)
    row, column = (
        int(page.get_by_role("spinbutton", name=n).input_value()) for n in ("Row", "Column")
    )
    assert reading(page, "Diagonal", row, column) == 1
    expect(page.get_by_text("examples of 0.")).to_be_visible()


def test_the_view_survives_a_burst_a_copied_link_and_back(app, page, new_page):
    check_view(app, page, new_page, "/covariance?corpus=digits&size=8", skip=["Corpus", "Size"])
