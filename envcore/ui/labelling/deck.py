"""The deck: cases one at a time, marked by keyboard in the browser."""

from envcore.labels.marks import MAX_NOTE_LENGTH, Role
from envcore.labels.projects import label_set_of
from envcore.store.projects import Project
from envcore.ui.components import PICKERS, component
from envcore.ui.labelling.deck_route import ADDRESS
from envcore.ui.markup import tag
from envcore.ui.views.email.decision_bar import KEYS, TOOL_KEYS
from envcore.ui.views.email.label_rows import extra_height, label_rows


def deck(project: Project, who: str, role: Role) -> None:
    rows = label_rows(label_set_of(project), project.settings.fields)
    has_look_ups = project.kind == "mail" and project.label_set is None
    data = {
        "address": ADDRESS,
        "caller": {"project": project.id, "who": who, "role": role},
        "rows": rows,
        "room": extra_height(rows, len(KEYS)),
        "tools": TOOL_KEYS if has_look_ups else [],
        "suggests": role == "label" and project.settings.suggest is not None,
        "noteLength": MAX_NOTE_LENGTH,
    }
    draw = component("deck", tag("div.deck-home"), "outbox", "pile", *PICKERS, "deck_view")
    draw(key="deck", data=data)
