import io
import tomllib
import warnings

import numpy as np
import pytest
from PIL import Image

from tdcore.figures import pictures, style
from tdcore.figures.export import figure_bytes
from tdcore.paths import app_folder


def test_ink_is_dark_on_white():
    assert pictures.ink_picture(np.array([[0.0, 1.0]])).tolist() == [[[255] * 3, [38, 33, 28]]]


def test_a_tangent_is_white_at_zero_whatever_its_range():
    less, zero, more = pictures.signed_picture(np.array([[-1.0, 0.0, 4.0]]))[0]
    assert zero.tolist() == [255] * 3
    assert less[2] > less[0]
    assert more[0] > more[2]
    assert (pictures.signed_picture(np.zeros((4, 4)), size=16) == 255).all()


def test_a_mosaic_places_each_picture_and_survives_png():
    grey, colour = np.zeros((2, 2), np.uint8), np.full((4, 4, 3), 9, np.uint8)
    sheet = pictures.mosaic([grey, None, colour], columns=2, gap=1)
    expected = np.full((9, 9, 3), 255)
    expected[1:3, 1:3], expected[5:, :4] = 0, 9
    saved = Image.open(io.BytesIO(pictures.png_bytes(sheet)))
    np.testing.assert_array_equal(saved.convert("RGB"), expected)


@pytest.mark.parametrize(
    ("kind", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")]
)
def test_exports_have_every_sign_and_read_no_mathematics(kind, start):
    figure = style.new_figure(3, 1)
    figure.suptitle("ꝛ ꝯ \uf1ac α אלף $\\nonsense$")
    with warnings.catch_warnings(action="error", category=UserWarning):  # a missing glyph warns
        assert figure_bytes(figure, kind, dpi=50).startswith(start)


def test_the_app_and_its_figures_share_their_colours():
    settings = (app_folder() / ".streamlit" / "config.toml").read_text(encoding="utf-8")
    theme = tomllib.loads(settings)["theme"]
    names = ("primaryColor", "textColor", "backgroundColor", "borderColor")
    assert [theme[name] for name in names] == [style.ACCENT, style.INK, style.GROUND, style.RULE]
