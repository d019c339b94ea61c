"""Mail as items that people label."""

from envcore.core.contract.files import Item
from envcore.core.data import Json
from envcore.envs.email import actions
from envcore.envs.email.builtin import built_in_mail
from envcore.envs.email.models import BUILT_IN_LABELS, Gold


class MailLabelling:
    built_in_labels = BUILT_IN_LABELS
    view = f"{__package__}.view.items"
    columns: tuple[str, ...] = ("email_id", "subject", "sender", "email_text")

    def practice_items(self) -> list[Item]:
        """A copy of the built-in train split."""
        return [
            Item(
                email["email_id"],
                "train",
                {k: v for k, v in email.items() if k not in Gold.model_fields and k != "split"},
                {k: v for k, v in email.items() if k in Gold.model_fields and v is not None},
            )
            for email in built_in_mail().by_split["train"]
        ]

    def labels_in(self, action: Json) -> dict[str, str]:
        return actions.labels_in(action)
