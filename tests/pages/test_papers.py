import pandas as pd
from playwright.sync_api import expect

from tests.support.serving import serve
from tests.support.views import check_view


def test_the_tables_are_measured_live_beside_the_published_ones(data_folder, app, page):
    app.open(page, "/papers")
    expect(page.get_by_text("HSS is best with four tangents")).to_be_visible()
    expect(page.get_by_text("MNIST digits")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").first.click()
    row = pd.read_csv(download.value.path()).set_index("System").loc["HSS, 4 tangents"]
    assert row["Published"] == 18.53
    assert 2 < row["Measured"] < 10
    assert 0.1 < row["Standard error"] < 0.4


def test_without_the_data_the_published_figures_stand_alone(page, new_page, tmp_path):
    with serve(tmp_path, environment={"TDCORE_DATA": ""}) as app:
        app.open(page, "/papers?paper=Structured+covariances")
        expect(page.get_by_role("button", name="MB")).to_be_visible()
        expect(page.locator(".js-plotly-plot")).to_have_count(3)
        traces = page.evaluate("document.querySelector('.js-plotly-plot').data.map(t => t.name)")
        assert traces == ["Published"]
        with page.expect_download() as download:
            page.get_by_role("button", name="PDF").first.click()
        assert download.value.path().read_bytes().startswith(b"%PDF")
        check_view(app, new_page(), new_page, "/papers", moves=3)
        assert "Traceback" not in app.log()
