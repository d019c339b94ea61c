import re
from collections import Counter

from envcore.ui.shared.markup import tag
from envcore.ui.views import view_of
from tests.support import ROOT


def test_no_two_stylesheets_define_one_class():
    """They all apply to every page, so one would restyle the other's element."""
    sheets = (ROOT / "envcore").glob("**/assets/*.css")
    defined = Counter(
        name
        for sheet in sheets
        for name in set(re.findall(r"^(\.pt-[\w-]+) \{", sheet.read_text(), re.MULTILINE))
    )
    assert defined
    assert [name for name, count in defined.items() if count > 1] == []


def test_opening_an_email_is_proposed_by_its_subject_and_not_its_id(service):
    episode = service.start("email", {"task_id": 4, "seed": 7}, "python")
    email = episode.first_observation["queue"][1]
    shown = tag("div", view_of("email").proposal(episode, {"open": email["email_id"]}))
    assert tag("b", email["subject"])[3:-4] in shown
    assert email["email_id"] not in shown
