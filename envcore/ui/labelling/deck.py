"""The deck: cases one at a time, marked by keyboard in the browser."""

from envcore.labels.marks import MAX_NOTE_LENGTH, Role
from envcore.store.projects import Project
from envcore.ui.components import component
from envcore.ui.labelling.deck_route import ADDRESS
from envcore.ui.markup import tag
from envcore.ui.views.email.decision_bar import TOOL_KEYS, label_row


def deck(project: Project, who: str, role: Role) -> None:
    is_mail = project.kind == "mail"
    data = {
        "address": ADDRESS,
        "caller": {"project": project.id, "who": who, "role": role},
        "rows": list(map(label_row, project.settings.fields)),
        "tools": TOOL_KEYS if is_mail else [],
        "suggests": role == "label" and project.settings.suggest is not None,
        "noteLength": MAX_NOTE_LENGTH,
    }
    component("deck", tag("div.deck-home"), "outbox", "pile", "deck_view")(key="deck", data=data)
