"""Changing a project's queue and log. One writer at a time holds a project's label log."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

import sqlalchemy as sa

from envcore.core.data import Json
from envcore.core.episode import now
from envcore.core.errors import NotFoundError
from envcore.core.labels.label_set import LabelSet
from envcore.store.annotation import label_sets
from envcore.store.annotation.items import CaseState, ClaimState, Entry, ProjectItems
from envcore.store.annotation.projects import Project, Settings
from envcore.store.database import Database
from envcore.store.tables import annotators, claims, labels, project_items, projects

_HELD = sa.select(sa.func.count()).where(
    claims.c["item"] == project_items.c.number, claims.c.state != "skipped"
)


@contextmanager
def reading(database: Database, project: Project) -> Iterator[ProjectItems]:
    with database.reading() as connection:
        yield ProjectItems(connection, project.number, project.label_set)


@contextmanager
def writing(database: Database, project: Project) -> Iterator["LabelLog"]:
    with database.writing() as connection:
        if (writer := _opened(database, connection, projects.c.number == project.number)) is None:
            raise NotFoundError("This labelling project has been deleted.")
        yield writer


def of_collection(
    database: Database, connection: sa.Connection, collection: int
) -> "LabelLog | None":
    """Inside a transaction that has begun."""
    return _opened(database, connection, projects.c.collection == collection)


def _opened(
    database: Database, connection: sa.Connection, which: sa.ColumnElement[bool]
) -> "LabelLog | None":
    # Writing the project's row makes other processes wait.
    touch = projects.update().where(which).values(updated_at=now())
    row = connection.execute(
        touch.returning(*projects.c["number", "collection", "settings"])
    ).first()
    if row is None:
        return None
    label_set = label_sets.read(connection, row.collection)
    return LabelLog(database, connection, row.number, Settings(**row.settings), label_set)


class LabelLog(ProjectItems):
    def __init__(
        self,
        database: Database,
        connection: sa.Connection,
        project: int,
        settings: Settings,
        label_set: LabelSet | None,
    ) -> None:
        super().__init__(connection, project, label_set)
        self._database = database
        self._run = connection.execute
        self.settings = settings

    def change_settings(self, settings: Settings) -> None:
        self.settings = settings
        self._run(projects.update().filter_by(number=self._project).values(settings=settings))

    def requeue_all(self) -> None:
        self._mark_full(project_items.c.project == self._project)
        self._run(annotators.update().filter_by(project=self._project).values(passed=0))

    def requeue(self, numbers: Collection[int]) -> None:
        """After these items' claims or states have changed."""
        if numbers:
            self._mark_full(project_items.c.number.in_(numbers))
            self._rewind(numbers)

    def bring_forward(self, keys: Sequence[str]) -> None:
        """Of the items that nobody has had, these come first, in this order."""
        places = self.untouched()
        moved = dict(zip(filter(places.__contains__, keys), sorted(places.values()), strict=False))
        taken = set(moved.values())
        displaced = (key for key, place in places.items() if place in taken and key not in moved)
        vacated = sorted(places[key] for key in moved if places[key] not in taken)
        moved |= dict(zip(displaced, vacated, strict=True))
        if rows := [{"case": k, "position": n} for k, n in moved.items() if n != places[k]]:
            ours = project_items.update().filter_by(project=self._project)
            self._run(ours.where(project_items.c.key == sa.bindparam("case")), rows)

    def note_ranking(self, log_size: int | None) -> None:
        self._run(projects.update().filter_by(number=self._project).values(ranked_on=log_size))

    def enrol(self, annotator: str) -> str:
        """Returns the name as the project spells it."""
        row = {"project": self._project, "folded": annotator.casefold(), "name": annotator}
        self._run(self._database.insert_if_new(annotators), row)
        return self.spelling(annotator)

    def served(self, annotator: str) -> int:
        return int(self._run(sa.select(annotators.c.dealt).where(self._is(annotator))).scalar_one())

    def free_items(self, annotator: str, limit: int) -> list[int]:
        passed = sa.select(annotators.c.passed).where(self._is(annotator)).scalar_subquery()
        is_free = (project_items.c.is_full == sa.false()) & (project_items.c.position > passed)
        return self._unclaimed(annotator, is_free, project_items.c.position, limit)

    def known_items(self, annotator: str, limit: int) -> list[int]:
        # `dispute` is always 0 here. Naming it lets the index give the order.
        is_known = (project_items.c.state == "known") & (project_items.c.dispute == 0)
        return self._unclaimed(annotator, is_known, project_items.c.number, limit)

    def advance(self, annotator: str, passed: int | None, served: int) -> None:
        """With None, they have passed every item that there is."""
        last = sa.select(sa.func.max(project_items.c.number)).scalar_subquery()
        values = {"passed": last if passed is None else _position_of(passed), "dealt": served}
        self._run(annotators.update().where(self._is(annotator)).values(values))

    def renew(self, annotator: str, until: datetime) -> list[str]:
        """The keys of their leased items, in the order in which they were served."""
        theirs = self._claims("leased") & (claims.c.annotator == annotator)
        self._run(claims.update().where(theirs).values(expires_at=until))
        keys = sa.select(project_items.c.key).join_from(claims, project_items).where(theirs)
        return list(self._run(keys.order_by(claims.c.number)).scalars())

    def drop_expired(self) -> None:
        self._drop(self._claims("leased") & (claims.c.expires_at <= now()))

    def drop_claims(self, annotator: str, state: ClaimState) -> None:
        self._drop(self._claims(state) & (claims.c.annotator == annotator))

    def forget_claims(self, held: Collection[tuple[int, str]]) -> None:
        if rows := [{"case": number, "who": annotator} for number, annotator in held]:
            theirs = claims.delete().where(claims.c.annotator == sa.bindparam("who"))
            self._run(theirs.where(claims.c["item"] == sa.bindparam("case")), rows)
            self.requeue({number for number, _ in held})

    def claims_on(self, numbers: Collection[int]) -> dict[int, dict[str, ClaimState]]:
        found: dict[int, dict[str, ClaimState]] = {number: {} for number in numbers}
        query = sa.select(claims.c["item"], claims.c.annotator, claims.c.state)
        for number, annotator, state in self._run(query.where(claims.c["item"].in_(numbers))):
            found[number][annotator] = state
        return found

    def set_claims(self, states: dict[tuple[int, str], ClaimState], until: datetime) -> None:
        rows = [
            {"project": self._project, "item": number, "annotator": annotator, "state": state}
            | {"expires_at": until if state == "leased" else None}
            for (number, annotator), state in states.items()
        ]
        if rows:
            keys, updated = ["item", "annotator"], ["state", "expires_at"]
            self._run(self._database.insert_or_update(claims, keys, updated), rows)
            self._mark_full(project_items.c.number.in_({number for number, _ in states}))
            self._rewind({number for (number, _), state in states.items() if state == "skipped"})

    def already_logged(self, ids: Sequence[str]) -> set[str]:
        return set(self._run(sa.select(labels.c.id).where(labels.c.id.in_(ids))).scalars())

    def append(self, entries: Sequence[tuple[int, Entry]]) -> None:
        rows = [{**vars(entry), "project": self._project, "item": n} for n, entry in entries]
        if rows:
            self._run(labels.insert(), rows)

    def set_states(self, states: dict[int, tuple[CaseState, float]]) -> None:
        rows = [{"case": n, "state": state, "dispute": d} for n, (state, d) in states.items()]
        if rows:
            self._run(
                project_items.update().where(project_items.c.number == sa.bindparam("case")), rows
            )

    def keep_suggestion(self, key: str, suggestion: Json) -> None:
        item = project_items.update().filter_by(project=self._project, key=key)
        self._run(item.values(suggestion=suggestion))

    def _is(self, annotator: str) -> sa.ColumnElement[bool]:
        is_named = annotators.c.folded == annotator.casefold()
        return (annotators.c.project == self._project) & is_named

    def _claims(self, state: ClaimState) -> sa.ColumnElement[bool]:
        return (claims.c.project == self._project) & (claims.c.state == state)

    def _unclaimed(
        self,
        annotator: str,
        which: sa.ColumnElement[bool],
        order: sa.ColumnElement[int],
        limit: int,
    ) -> list[int]:
        had = sa.exists().where(
            claims.c["item"] == project_items.c.number, claims.c.annotator == annotator
        )
        query = sa.select(project_items.c.number).where(
            project_items.c.project == self._project, which, ~had
        )
        return list(self._run(query.order_by(order).limit(limit)).scalars())

    def _drop(self, which: sa.ColumnElement[bool]) -> None:
        dropped = self._run(claims.delete().where(which).returning(claims.c["item"]))
        self.requeue(set(dropped.scalars()))

    def _mark_full(self, which: sa.ColumnElement[bool]) -> None:
        is_full = project_items.c.state.in_(("known", "decided", "left_out")) | (
            _HELD.scalar_subquery() >= self.settings.overlap
        )
        self._run(project_items.update().where(which).values(is_full=is_full))

    def _rewind(self, freed: Collection[int]) -> None:
        """Those who passed these items without a claim will come by them again."""
        number = sa.bindparam("freed", type_=sa.Integer)
        position = _position_of(number)
        had = sa.exists().where(claims.c["item"] == number, claims.c.annotator == annotators.c.name)
        behind = annotators.update().where(
            annotators.c.project == self._project, annotators.c.passed >= position, ~had
        )
        if freed:
            self._run(behind.values(passed=position - 1), [{"freed": item} for item in freed])


def _position_of(number: int | sa.BindParameter[int]) -> sa.ScalarSelect[int]:
    return (
        sa.select(project_items.c.position)
        .where(project_items.c.number == number)
        .scalar_subquery()
    )
