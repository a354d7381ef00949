import pytest
from axe_playwright_python.sync_playwright import Axe

from tdcore.paths import app_folder

# Settings that spare a page long work, and the views that show other controls.
QUERIES = {
    "compare": ["corpus=digits"],
    "errors": ["corpus=digits"],
    "covariance": ["corpus=digits&size=8+x+8"],
    "letters": ["", "view=Documents", "view=Add+letters"],
    "hands": ["", "view=Two+compared"],
}
ADDRESSES = [
    f"{file.stem.removeprefix('start')}?{query}"
    for file in sorted((app_folder() / "pages").glob("[!_]*.py"))
    for query in QUERIES.get(file.stem, [""])
]
# Streamlit dims a page while it runs again, and axe would measure those colours.
AT_REST = '[data-stale="true"] { opacity: 1 !important; }'


@pytest.mark.parametrize("address", ADDRESSES)
def test_a_page_has_no_serious_axe_finding(app, page, address):
    app.open(page, f"/{address}")
    page.add_style_tag(content=AT_REST)
    findings = [
        f"{violation['id']}: {node['html'][:200]} ({node['failureSummary']})"
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    assert findings == []
