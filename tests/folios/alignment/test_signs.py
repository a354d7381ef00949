import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdcore.folios.alignment.signs import LOST, page_order, read_signs


def test_marks_take_no_room_however_they_are_encoded():
    signs = read_signs(" dñs  p\u033e\u200b \u0363 q\uf1c2 ")
    assert "".join(sign.base for sign in signs) == "dns p q"
    assert [sign.marks for sign in signs if sign.marks] == ["\u0303", "\u033e", "\uf1c2"]


def test_abbreviation_signs_are_letters_and_stops_are_not():
    signs = read_signs("ſꝛ⁊&ꝯꝰ\uf1ac2ς.¶/\uf161")
    assert "".join(sign.base for sign in signs if sign.is_letter) == "ſꝛ⁊&ꝯꝰ\uf1ac2ς"


@pytest.mark.parametrize(
    ("text", "marked", "on_page"),
    [
        ("ab c", False, "ab c"),
        ("ab 12", True, "ab 12"),
        ("\ue001\ue002 \ue003", True, "\ue003 \ue002\ue001"),
        ("אב ג.", False, ".ג בא"),
        ("אב 12 ג", False, "ג 12 בא"),
        ("abc אב ג de", False, "abc ג בא de"),
    ],
)
def test_signs_are_put_in_the_order_of_the_page(text, marked, on_page):
    signs = read_signs(text)
    assert "".join(signs[index].base for index in page_order(signs, marked)) == on_page


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters() | st.sampled_from("אב a1\u0303")), st.booleans())
def test_any_text_has_each_of_its_signs_placed_once(text, marked):
    signs = read_signs(text)
    assert sorted(page_order(signs, marked)) == list(range(len(signs)))
    assert all(len(sign.base) == 1 and sign.width > 0 for sign in signs)


def test_what_an_editor_adds_takes_no_room():
    signs = read_signs("d(omi)n(u)s (con)tra ⟦et⟧ (sic)")
    assert "".join(sign.base for sign in signs) == "dns tra et (sic)"


@pytest.mark.parametrize(
    ("text", "written", "with_holes"),
    [
        ("d[omi]n[u]s", "dns", "d___n_s"),
        ("αι] του [κα", "του", "__ του __"),
        ("a [...] b ⟨c⟩ [[d]]", "a b d", "a ___ b d"),
    ],
)
def test_what_is_in_square_brackets_is_not_on_the_page(text, written, with_holes):
    assert "".join(sign.base for sign in read_signs(text)) == written
    assert "".join(sign.base for sign in read_signs(text, 99)) == with_holes.replace("_", LOST)


def test_some_accented_letters_are_letters_of_their_own():
    signs = read_signs("йи\u0306ёåأé")
    assert [sign.base for sign in signs] == list("ййёåأe")
