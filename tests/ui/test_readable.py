"""Observations of environments that bring no view of their own."""

import base64
import io

import pytest
from PIL import Image

from envcore.ui.shared.markup import tag
from envcore.ui.views import readable


def drawn(seen, before=None):
    return str(tag("div", readable.observation(seen, before)))


def png():
    Image.new("RGB", (8, 8), "red").save(content := io.BytesIO(), "PNG")
    return base64.b64encode(content.getvalue()).decode()


def test_a_grid_is_a_grid_and_marks_the_cells_that_changed():
    before, after = {"board": [["X", " "], [" ", " "]]}, {"board": [["X", " "], [" ", "O"]]}
    assert 'class="pt-cells"' in drawn(before)
    assert "changed" not in drawn(before) + drawn(before, before)
    assert drawn(after, before).count('class="pt-changed">O<') == 1
    assert "was [" not in drawn(after, before)


def test_a_board_drawn_in_text_keeps_its_columns_and_prose_does_not():
    assert "drawing" in drawn({"text": "Your move.\n|X| |O|\n| |X| |\n|O| | |"})
    assert "drawing" not in drawn({"text": "Dear Ana,\nthe invoice is late.\nRegards"})


@pytest.mark.parametrize(
    "image", [png(), f"data:image/png;base64,{png()}", [[[255, 0, 0]] * 64] * 64], ids=range(3)
)
def test_an_image_in_the_log_is_shown(image):
    assert 'src="data:image/png;base64,' in drawn({"screen": image})


@pytest.mark.parametrize(
    "image",
    [
        "https://example.org/a.png",
        "data:image/svg+xml;base64," + base64.b64encode(b"<svg onload='x()'/>").decode(),
        '<img src="a.png">',
    ],
    ids=["an address", "SVG", "markup"],
)
def test_nothing_is_fetched_or_run(image):
    said = {"role": "user", "text": "", "attachments": [{"type": "image", "image": image}]}
    assert "<img" not in drawn({"screen": image}) + drawn({"messages": [said]})
