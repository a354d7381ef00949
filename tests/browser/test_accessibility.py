import pytest
from axe_playwright_python.sync_playwright import Axe

from tdcore.paths import app_folder

ADDRESSES = sorted(
    "" if file.stem == "start" else file.stem for file in (app_folder() / "pages").glob("[!_]*.py")
)


@pytest.mark.parametrize("address", ADDRESSES)
def test_a_page_has_no_serious_axe_finding(app, page, address):
    app.open(page, f"/{address}")
    findings = [
        f"{violation['id']}: {node['html'][:200]} ({node['failureSummary']})"
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    assert findings == []
