"""What the Library says of a collection, and how it is played and downloaded."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from envcore.core.contract.environment import Environment
from envcore.core.contract.task_file import holds_tasks
from envcore.core.data import Json
from envcore.store.collections import CollectionSummary
from envcore.ui.library.tasks import zipped
from envcore.ui.shared import context, words
from envcore.ui.views import View


class Offer(NamedTuple):
    about: str
    reset_options: Json
    suffix: str
    write: Callable[[], str | bytes]


def offer_of(env: Environment, view: View, summary: CollectionSummary) -> Offer:
    stored = context.service().store.collections.get(env.name, summary.name)
    if env.task_file and holds_tasks(stored):
        return Offer(words.counted(summary.size, "task"), {}, ".zip", partial(zipped, stored))
    about, options = view.describe_collection(summary), view.collection_options(summary)
    return Offer(about, options, *view.export(summary.name))
