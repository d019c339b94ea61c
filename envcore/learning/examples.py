"""Labelled emails to learn from. The test split is never among them."""

from dataclasses import dataclass

from envcore.core.data import Json
from envcore.core.errors import InvalidInputError
from envcore.inbox.builtin import built_in_mail
from envcore.inbox.models import LABELS, Email
from envcore.inbox.shift.templates import written_out
from envcore.inbox.tools import suggested_inputs, use_tool
from envcore.store.store import Store

FEWEST = 10


@dataclass(frozen=True)
class Example:
    email: Json
    result: Json | None
    """Of the tool that it calls for."""

    @property
    def group(self) -> str:
        """Twins share a subject, and must stay on one side of any split."""
        return str(self.email["subject"] or self.email["email_text"])


def examples(store: Store, collection: str | None) -> tuple[list[Example], str]:
    """The train split, and where it is from in words."""
    if collection is None:
        own = map(Email.model_validate, built_in_mail().by_split["train"])
        return list(map(_example, (*own, *written_out("train")))), "the built-in train split"
    mail = store.collections.get("email", collection)
    found = [
        _example(Email.model_validate(email))
        for email in mail
        if email["split"] == "train" and email.keys() & LABELS.keys()
    ]
    if (count := len({example.group for example in found})) < FEWEST:
        raise InvalidInputError(
            f"Learning needs gold for at least {FEWEST} different emails of the train split, and "
            f"this collection has it for {count}. Labels count once they are published."
        )
    return found, collection + f", gold version {mail.gold_version}" * bool(mail.gold_version)


def _example(email: Email) -> Example:
    fields = email.model_dump()
    tool = email.tool
    return Example(fields, use_tool(fields, tool, suggested_inputs(fields)[tool]) if tool else None)
