"""The lesson of docs/lesson.md, on a projector's screen and with nothing downloaded."""

import re

from playwright.sync_api import expect

from tests.support.serving import serve, settle

RATES = re.compile(r"([\d.]+)% correct, ([\d.]+)% rejected, ([\d.]+)% wrong")
SCROLL_TO = """element => new Promise(done => {
  element.scrollIntoView({block: "center", behavior: "instant"});
  requestAnimationFrame(() => requestAnimationFrame(done));
})"""


def pictures(page, name):
    return page.locator(f".st-key-rows-{name} img").evaluate_all("all => all.map(one => one.src)")


def rates(page):
    return tuple(map(float, RATES.search(page.get_by_text(RATES).first.inner_text()).groups()))


def slide(page, label, key, answer):
    page.get_by_role("slider", name=label).press(key)
    expect(page.get_by_text(re.compile(answer))).to_be_visible()
    settle(page)


def follow_link(page, pupil):
    pupil.goto(page.url)
    settle(pupil)


def watch_it_learn(page, pupil):
    page.get_by_role("link", name="Watch it learn").click()
    expect(page.get_by_alt_text("s: Centroid")).to_be_visible()
    expect(page.get_by_text("Press Start.")).to_be_visible()
    settle(page)
    beginning, accuracies = pictures(page, "neurons"), []
    for count in (1, 2):
        page.get_by_role("button", name="Add one tangent").click()
        status = page.locator("p", has_text=f"Tangent {count} is frozen")
        accuracies.append(float(re.search(r"([\d.]+)%", status.inner_text())[1]))
        expect(page.get_by_alt_text(f"s: Tangent {count}")).to_be_in_viewport(ratio=1)
        expect(page.get_by_role("button", name="Start", exact=True)).to_be_visible()
        settle(page)
    assert accuracies[0] < accuracies[1]

    follow_link(page, pupil)
    expect(pupil.get_by_text("Tangent 2 is frozen")).to_be_visible()
    expect(pupil.get_by_alt_text("s: Tangent 2")).to_be_visible()
    assert pictures(pupil, "neurons") == pictures(page, "neurons") != beginning

    page.get_by_role("slider", name="Step").press("Home")
    expect(page.get_by_text("Press Start.")).to_be_visible()
    settle(page)
    assert pictures(page, "neurons") == beginning


def drag_a_tangent(page, pupil):
    page.get_by_role("link", name="Next: compare").click()
    expect(page.get_by_text("After Table 1")).to_be_visible()
    settle(page)
    expect(page.get_by_text(re.compile(r"TD-neuron: \d+% slant"))).to_be_visible()  # of q
    chooser = page.get_by_role("combobox", name=re.compile(r"\bLetter$"))
    chooser.evaluate(SCROLL_TO)  # a scroll would close the open list
    for letter, change in (("o", r"\d+% width"), ("s", "a change of form")):
        chooser.click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.type(letter)
        page.get_by_role("option", name=letter, exact=True).click()
        expect(page.get_by_text(re.compile(f"TD-neuron: {change}"))).to_be_visible()
        settle(page)
    before = pictures(page, "moved-letter")
    slide(page, "How far", "Home", "Moved by -3")
    moved = pictures(page, "moved-letter")
    assert moved[:2] == before[:2]
    assert moved[2] != before[2]

    follow_link(page, pupil)
    expect(pupil.get_by_text("Moved by -3")).to_be_visible()
    assert pictures(pupil, "moved-letter") == moved


def open_the_mistakes(page, pupil):
    page.get_by_role("link", name="Next: open").click()
    expect(page.get_by_alt_text(re.compile("Winner: .: Residual"))).to_be_in_viewport()
    settle(page)
    fitted, first = rates(page), pictures(page, "explanation")

    slide(page, "Reject as ambiguous", "Home", r"Ambiguous 0\.0%")
    lax = rates(page)
    slide(page, "Reject as ambiguous", "End", r"Ambiguous [45]\d\.\d%")
    strict = rates(page)
    assert lax[1] < fitted[1] < strict[1]
    assert lax[2] > fitted[2] >= strict[2]

    # The last cell of the matrix: the rejected letters of the last class.
    cell = page.locator(".st-key-chart-confusion .point").last
    cell.scroll_into_view_if_needed()
    cell.click(force=True)
    expect(page).to_have_url(re.compile("cell=19-20"))
    settle(page)
    opened = pictures(page, "explanation")
    assert opened != first

    follow_link(page, pupil)
    expect(pupil.get_by_alt_text(re.compile("Winner: .: Residual"))).to_be_visible()
    assert (rates(pupil), pictures(pupil, "explanation")) == (strict, opened)


def test_the_lesson_and_its_links(new_page, tmp_path):
    with serve(tmp_path) as app:  # one that has no run on Train yet
        page, pupil = app.open(new_page()), new_page()
        alphabet = page.get_by_alt_text("letters through the centuries")
        expect(alphabet).to_be_in_viewport(ratio=1)
        watch_it_learn(page, pupil)
        drag_a_tangent(page, pupil)
        open_the_mistakes(page, pupil)
        assert not (app.home / "cache" / "downloads").exists()
        assert "Traceback" not in app.log()
