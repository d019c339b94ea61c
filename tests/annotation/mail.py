"""Mail projects for tests and benchmarks."""

from envcore.annotation import projects
from envcore.core.contract.files import Item
from envcore.envs.email.models import LABELS, Message
from envcore.store.annotation.items import Entry
from envcore.store.annotation.projects import Settings
from tests.support import ANSWER


def mail_project(store, size, name="mine", gold=None, known_answers=0, **settings):
    """The emails have the keys m0, m1 and so on."""
    emails = (
        Message(email_id=f"m{n}", subject=f"Mail {n}.", email_text=f"Text {n}") for n in range(size)
    )
    items = [Item(email.email_id, "train", email.model_dump(), gold) for email in emails]
    for start in range(0, size, 500):
        store.collections.merge("email", name, items[start : start + 500])
    chosen = Settings(**{"fields": tuple(LABELS), **settings})
    return projects.of_mail(store, name, chosen, known_answers)


def label(queue, who, key, kind="label", **changed):
    """Returns the entry as it was logged."""
    return queue.record([(key, Entry(kind, who, ANSWER | changed))])[0]


def label_all(queue, who, hand_size=20):
    done = []
    while keys := queue.claim(who, hand_size):
        queue.record([(key, Entry("label", who, ANSWER)) for key in keys])
        done += keys
    return done
