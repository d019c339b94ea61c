"""Handing out items under leases, and taking in what people say about them."""

import random
import zlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from envcore.annotation.settling import comes_back, standing
from envcore.core.data import quoted, storable
from envcore.core.episode import now
from envcore.core.errors import ConflictError, InvalidInputError, NotFoundError
from envcore.store.annotation import label_log
from envcore.store.annotation.items import PAGE_SIZE, RULINGS, ClaimState, Entry, ProjectItem
from envcore.store.annotation.label_log import LabelLog
from envcore.store.annotation.projects import Project, Settings
from envcore.store.store import Store

MAX_NAME_LENGTH = 60
KNOWN_ANSWER_EVERY = 8
CLOSED = "This project's queue is closed, so it takes no answers until a lead opens it again."
# Nobody is given more than half of what is left, so that a small project is shared.
_SMALLEST_SHARE = 3


def person(typed: str) -> str:
    name = " ".join(storable(typed).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise InvalidInputError(f"A name has 1 to {MAX_NAME_LENGTH} characters.")
    return name


class Queue:
    """Safe to use from many threads and processes at once."""

    def __init__(self, store: Store, project: Project) -> None:
        self._database, self.project = store.database, project

    def claim(self, annotator: str, size: int) -> list[str]:
        """Renew their leases, and hand out more, up to `size`. Returns the keys that they hold."""
        with label_log.writing(self._database, self.project) as writer:
            if not writer.settings.is_open:
                return []
            name, until = writer.enrol(person(annotator)), _lease_end(writer)
            held = writer.renew(name, until)
            if len(held) >= size:
                return held
            writer.drop_expired()
            free = writer.free_items(name, 2 * size)
            share = min(size, max((len(held) + len(free)) // 2, _SMALLEST_SHARE))
            _deal(writer, name, free, max(share - len(held), 0), until)
            return writer.renew(name, until)

    def record(self, entries: Sequence[tuple[str, Entry]]) -> list[Entry]:
        """Log each entry once under its item's key, all or none. Returns those that were new."""
        with label_log.writing(self._database, self.project) as writer:
            return record_in(writer, entries)

    def release(self, annotator: str) -> None:
        self._drop(annotator, "leased")

    def bring_back_skipped(self, annotator: str) -> None:
        self._drop(annotator, "skipped")

    def items(self, keys: Sequence[str]) -> dict[str, ProjectItem]:
        with label_log.reading(self._database, self.project) as items:
            return items.with_keys(keys)

    def last_handled(self, annotator: str) -> ProjectItem | None:
        with label_log.reading(self._database, self.project) as items:
            return next(iter(items.last_handled(annotator, 1)), None)

    def spelling(self, annotator: str) -> str:
        with label_log.reading(self._database, self.project) as items:
            return items.spelling(person(annotator))

    def change_settings(self, settings: Settings) -> None:
        with label_log.writing(self._database, self.project) as writer:
            change_settings_in(writer, settings)

    def _drop(self, annotator: str, state: ClaimState) -> None:
        with label_log.writing(self._database, self.project) as writer:
            writer.drop_claims(writer.spelling(person(annotator)), state)


def hand_back_everywhere(store: Store, annotator: str) -> None:
    for project in store.projects.all():
        Queue(store, project).release(annotator)


def change_settings_in(writer: LabelLog, settings: Settings) -> None:
    old = writer.settings
    added = tuple(f for f in settings.fields if f in old.added_fields or f not in old.fields)
    writer.change_settings(settings.model_copy(update={"added_fields": added}))
    if (settings.overlap, added) != (old.overlap, old.added_fields):
        settle_again(writer)
        writer.requeue_all()
    if settings.order != old.order:
        put_in_order(writer)


def settle_again(writer: LabelLog) -> None:
    """After the settings or the label set have changed."""
    settings, items = writer.settings, writer.with_labels()
    while page := list(islice(items, PAGE_SIZE)):
        writer.set_states({item.number: standing(item, settings) for item in page})
        held = writer.claims_on([item.number for item in page])
        returning, complete = [], dict[tuple[int, str], ClaimState]()
        for item in page:
            for name, label in item.labels.items():
                is_done = held[item.number].get(name) == "labelled"
                if comes_back(item, label, settings):
                    returning += [(item.number, name)] * is_done
                elif not is_done:
                    complete[item.number, name] = "labelled"
        writer.set_claims(complete, _lease_end(writer))
        writer.forget_claims(returning)


def put_in_order(writer: LabelLog) -> None:
    """A queue that a model is to rank starts out shuffled."""
    keys = list(writer.untouched())
    if writer.settings.order != "imported":
        random.Random(0).shuffle(keys)
    writer.bring_forward(keys)
    writer.note_ranking(None)


def record_in(
    writer: LabelLog, entries: Sequence[tuple[str, Entry]], *, imported: bool = False
) -> list[Entry]:
    """Imported labels were never served, so they count beyond the overlap, even when closed."""
    names = {name: writer.enrol(person(name)) for name in {entry.annotator for _, entry in entries}}
    new = []
    for start in range(0, len(entries), PAGE_SIZE):
        batch = entries[start : start + PAGE_SIZE]
        items = writer.with_keys([key for key, _ in batch])
        held = writer.claims_on([item.number for item in items.values()])
        seen = writer.already_logged([entry.id for _, entry in batch])
        logged, claimed = [], {}
        for key, entry in batch:
            if key not in items:
                raise NotFoundError(f"The project has no item {quoted(key)}.")
            if entry.id in seen:
                continue
            if not (writer.settings.is_open or imported or entry.kind in RULINGS):
                raise ConflictError(CLOSED)
            seen.add(entry.id)
            item, name = items[key], names[entry.annotator]
            claims = held[item.number]
            others = sum(state != "skipped" for who, state in claims.items() if who != name)
            has_room = (
                imported
                or name in item.labels
                or claims.get(name, "skipped") != "skipped"
                or item.known is not None
                or others < writer.settings.overlap
            )
            entry = replace(entry, annotator=name, late=entry.kind == "label" and not has_room)
            is_whole = not comes_back(item, entry, writer.settings)
            if state := _claim_after(entry, has_room=has_room, is_whole=is_whole):
                claims[name] = claimed[item.number, name] = state
            item.log.append(entry)
            logged.append((item.number, entry))
        writer.append(logged)
        writer.set_states({item.number: standing(item, writer.settings) for item in items.values()})
        writer.set_claims(claimed, _lease_end(writer))
        writer.requeue({number for number, entry in logged if entry.kind in RULINGS})
        new += [entry for _, entry in logged]
    return new


def _claim_after(entry: Entry, *, has_room: bool, is_whole: bool) -> ClaimState | None:
    if entry.kind not in ("label", "skip", "undo"):
        return None
    if entry.kind == "skip" or not has_room:
        return "skipped"
    return "labelled" if entry.kind == "label" and is_whole else "leased"


def _deal(writer: LabelLog, name: str, free: list[int], count: int, until: datetime) -> None:
    """Known-answer items come in between, at another place for each person."""
    served, taken = writer.served(name), free[:count]
    known = writer.known_items(name, count)
    offset = 1 + zlib.crc32(name.encode()) % (KNOWN_ANSWER_EVERY - 1)
    numbers = []
    for number in taken:
        if known and served % KNOWN_ANSWER_EVERY == offset:
            numbers.append(known.pop(0))
            served += 1
        numbers.append(number)
        served += 1
    if not free:
        numbers = known
    writer.set_claims({(number, name): "leased" for number in numbers}, until)
    if taken or not free:
        writer.advance(name, taken[-1] if taken else None, served)


def _lease_end(writer: LabelLog) -> datetime:
    return now() + timedelta(minutes=writer.settings.lease_minutes)
