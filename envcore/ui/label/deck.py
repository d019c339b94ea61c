"""The deck: items one at a time, marked by keyboard in the browser."""

from envcore.annotation.submissions import MAX_NOTE_LENGTH, Role
from envcore.store.annotation.projects import Project
from envcore.ui.label.cards import layout
from envcore.ui.label.deck_route import ADDRESS
from envcore.ui.shared.components import PICKERS, component
from envcore.ui.shared.markup import tag
from envcore.ui.views.items import item_view


def deck(project: Project, who: str, role: Role) -> None:
    has_look_ups = project.kind == "mail" and project.label_set is None
    data = {
        "address": ADDRESS,
        "caller": {"project": project.id, "who": who, "role": role},
        **layout(project),
        "tools": item_view().LOOK_UP_KEYS if has_look_ups else [],
        "suggests": role == "label" and project.settings.suggest is not None,
        "noteLength": MAX_NOTE_LENGTH,
    }
    draw = component("deck", tag("div.deck-home"), "outbox", "pile", *PICKERS, "deck_view")
    draw(key="deck", data=data)
