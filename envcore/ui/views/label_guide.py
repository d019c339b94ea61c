"""A collection's own labels as guidelines. All of it is users' text."""

from markupsafe import Markup

from envcore.core.labels.label_set import LabelField, LabelSet, spoken
from envcore.ui.shared import words
from envcore.ui.shared.markup import tag


def label_guide(label_set: LabelSet) -> Markup:
    guidelines = tag("div.typed", label_set.guidelines) if label_set.guidelines else None
    return tag("div.stack.label-guide", guidelines, map(_field, label_set.fields))


def _field(field: LabelField) -> Markup:
    facts = words.counted(len(field.values), "value") + ", lowest first" * field.ordered
    values = (
        tag("li", tag("b", spoken(value.name)), ": ", value.description)
        if value.description
        else tag("li", spoken(value.name))
        for value in field.values
    )
    heading = tag("div", tag("b", words.field_title(field.name)), " ", tag("span.quiet", facts))
    return tag("div", heading, tag("div.typed", field.description), tag("ul", values))
