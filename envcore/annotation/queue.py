"""Handing out cases under leases, and taking in what people say about them."""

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
from envcore.store.annotation.items import PAGE_SIZE, RULINGS, Case, ClaimState, Entry
from envcore.store.annotation.label_log import Ledger
from envcore.store.annotation.projects import Project, Settings
from envcore.store.store import Store

MAX_NAME_LENGTH = 60
KNOWN_ANSWER_EVERY = 8
CLOSED = "This project's queue is closed, so it takes no answers until a lead opens it again."
# Nobody is dealt more than half of what is left, so that a small project is shared.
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

    def hand(self, annotator: str, size: int) -> list[str]:
        """Renew their leases, and deal more, up to `size`. Returns the keys that they hold."""
        with label_log.writing(self._database, self.project) as book:
            if not book.settings.is_open:
                return []
            name, until = book.enrol(person(annotator)), _lease_end(book)
            held = book.renew(name, until)
            if len(held) >= size:
                return held
            book.drop_expired()
            free = book.free_cases(name, 2 * size)
            share = min(size, max((len(held) + len(free)) // 2, _SMALLEST_SHARE))
            _deal(book, name, free, max(share - len(held), 0), until)
            return book.renew(name, until)

    def record(self, entries: Sequence[tuple[str, Entry]]) -> list[Entry]:
        """Log each entry once under its case's key, all or none. Returns those that were new."""
        with label_log.writing(self._database, self.project) as book:
            return record_in(book, entries)

    def hand_back(self, annotator: str) -> None:
        self._drop(annotator, "leased")

    def bring_back_skipped(self, annotator: str) -> None:
        self._drop(annotator, "skipped")

    def cases(self, keys: Sequence[str]) -> dict[str, Case]:
        with label_log.reading(self._database, self.project) as cases:
            return cases.with_keys(keys)

    def last_handled(self, annotator: str) -> Case | None:
        with label_log.reading(self._database, self.project) as cases:
            return next(iter(cases.last_handled(annotator, 1)), None)

    def spelling(self, annotator: str) -> str:
        with label_log.reading(self._database, self.project) as cases:
            return cases.spelling(person(annotator))

    def change_settings(self, settings: Settings) -> None:
        with label_log.writing(self._database, self.project) as book:
            change_settings_in(book, settings)

    def _drop(self, annotator: str, state: ClaimState) -> None:
        with label_log.writing(self._database, self.project) as book:
            book.drop_claims(book.spelling(person(annotator)), state)


def hand_back_everywhere(store: Store, annotator: str) -> None:
    for project in store.projects.all():
        Queue(store, project).hand_back(annotator)


def change_settings_in(book: Ledger, settings: Settings) -> None:
    old = book.settings
    added = tuple(f for f in settings.fields if f in old.added_fields or f not in old.fields)
    book.change_settings(settings.model_copy(update={"added_fields": added}))
    if (settings.overlap, added) != (old.overlap, old.added_fields):
        settle_again(book)
        book.requeue_all()
    if settings.order != old.order:
        put_in_order(book)


def settle_again(book: Ledger) -> None:
    """After the settings or the label set have changed."""
    settings, cases = book.settings, book.with_labels()
    while page := list(islice(cases, PAGE_SIZE)):
        book.set_states({case.number: standing(case, settings) for case in page})
        held = book.claims_on([case.number for case in page])
        returning, complete = [], dict[tuple[int, str], ClaimState]()
        for case in page:
            for name, label in case.labels.items():
                is_done = held[case.number].get(name) == "labelled"
                if comes_back(case, label, settings):
                    returning += [(case.number, name)] * is_done
                elif not is_done:
                    complete[case.number, name] = "labelled"
        book.set_claims(complete, _lease_end(book))
        book.forget_claims(returning)


def put_in_order(book: Ledger) -> None:
    """A queue that a model is to rank starts out shuffled."""
    keys = list(book.untouched())
    if book.settings.order != "imported":
        random.Random(0).shuffle(keys)
    book.bring_forward(keys)
    book.note_ranking(None)


def record_in(
    book: Ledger, entries: Sequence[tuple[str, Entry]], *, imported: bool = False
) -> list[Entry]:
    """Imported labels were never dealt, so they count beyond the overlap, and when it is closed."""
    names = {name: book.enrol(person(name)) for name in {entry.annotator for _, entry in entries}}
    new = []
    for start in range(0, len(entries), PAGE_SIZE):
        batch = entries[start : start + PAGE_SIZE]
        cases = book.with_keys([key for key, _ in batch])
        held = book.claims_on([case.number for case in cases.values()])
        seen = book.already_logged([entry.id for _, entry in batch])
        logged, claimed = [], {}
        for key, entry in batch:
            if key not in cases:
                raise NotFoundError(f"The project has no item {quoted(key)}.")
            if entry.id in seen:
                continue
            if not (book.settings.is_open or imported or entry.kind in RULINGS):
                raise ConflictError(CLOSED)
            seen.add(entry.id)
            case, name = cases[key], names[entry.annotator]
            claims = held[case.number]
            others = sum(state != "skipped" for who, state in claims.items() if who != name)
            has_room = (
                imported
                or name in case.labels
                or claims.get(name, "skipped") != "skipped"
                or case.known is not None
                or others < book.settings.overlap
            )
            entry = replace(entry, annotator=name, late=entry.kind == "label" and not has_room)
            is_whole = not comes_back(case, entry, book.settings)
            if state := _claim_after(entry, has_room=has_room, is_whole=is_whole):
                claims[name] = claimed[case.number, name] = state
            case.log.append(entry)
            logged.append((case.number, entry))
        book.append(logged)
        book.set_states({case.number: standing(case, book.settings) for case in cases.values()})
        book.set_claims(claimed, _lease_end(book))
        book.requeue({number for number, entry in logged if entry.kind in RULINGS})
        new += [entry for _, entry in logged]
    return new


def _claim_after(entry: Entry, *, has_room: bool, is_whole: bool) -> ClaimState | None:
    if entry.kind not in ("label", "skip", "undo"):
        return None
    if entry.kind == "skip" or not has_room:
        return "skipped"
    return "labelled" if entry.kind == "label" and is_whole else "leased"


def _deal(book: Ledger, name: str, free: list[int], count: int, until: datetime) -> None:
    """Known-answer cases come in between, at another place for each person."""
    dealt, taken = book.dealt(name), free[:count]
    known = book.known_cases(name, count)
    offset = 1 + zlib.crc32(name.encode()) % (KNOWN_ANSWER_EVERY - 1)
    numbers = []
    for number in taken:
        if known and dealt % KNOWN_ANSWER_EVERY == offset:
            numbers.append(known.pop(0))
            dealt += 1
        numbers.append(number)
        dealt += 1
    if not free:
        numbers = known
    book.set_claims({(number, name): "leased" for number in numbers}, until)
    if taken or not free:
        book.advance(name, taken[-1] if taken else None, dealt)


def _lease_end(book: Ledger) -> datetime:
    return now() + timedelta(minutes=book.settings.lease_minutes)
