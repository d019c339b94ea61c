"""Whatever annotators and a lead do, in whatever order, exports hold only what was settled."""

import json
from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from envcore import ConflictError
from envcore.annotation import gold
from envcore.annotation.queue import Queue, hand_back_everywhere
from envcore.formats.gold import gold_table
from envcore.store.annotation import label_log
from envcore.store.annotation.items import Entry
from tests.annotation.mail import mail_project
from tests.support import THOROUGH

VALUES = {"category": ("spam", "sales"), "priority": ("low", "high")}
KEYS = ("m0", "m1")
keys, people = st.sampled_from(KEYS), st.sampled_from(["Ana", "Bo", "Cy"])
# Mostly the first value, so that people often agree.
answers = st.fixed_dictionaries(
    {field: st.sampled_from([one, one, one, other]) for field, (one, other) in VALUES.items()}
)
names = map(str, count())


class Labelling(RuleBasedStateMachine):
    """It keeps its own account of who said what, and holds every export to that."""

    def __init__(self, store, seen):
        super().__init__()
        self.store, self.seen = store, seen
        self.said = {key: {} for key in KEYS}
        self.decided, self.versions, self.held = {}, [], {}
        self.fields, self.is_open = ("category",), True

    @initialize(overlap=st.integers(1, 2))
    def begin(self, overlap):
        self.overlap = overlap
        project = mail_project(
            self.store, len(KEYS), next(names), overlap=overlap, fields=self.fields
        )
        self.queue = Queue(self.store, project)

    def change(self, **changed):
        now = self.store.projects.get(self.queue.project.id).settings
        self.queue.change_settings(now.model_copy(update=changed))

    def asked(self, given):
        return {field: given[field] for field in self.fields}

    def send(self, who, key, kind, given=None, flagged=False):
        entry = Entry(kind, who, given or {}, flagged)
        if not self.is_open:
            with pytest.raises(ConflictError, match="closed"):
                self.queue.record([(key, entry)])
            self.seen.add("refused")
            return
        (logged,) = self.queue.record([(key, entry)])
        assert not (logged.late and key in self.held.get(who, ()))
        self.held[who] = set(self.held.get(who, ())) - {key}
        if kind != "label":
            self.said[key].pop(who, None)
        elif not logged.late:
            self.said[key][who] = (given, flagged)

    @rule(who=people)
    def claim(self, who):
        self.held[who] = self.queue.claim(who, 20)
        assert self.is_open or not self.held[who]

    @rule(who=people, key=keys, given=answers)
    def label_or_revise(self, who, key, given):
        self.send(who, key, "label", self.asked(given))

    @rule(who=people, given=answers)
    def label_all_in_hand(self, who, given):
        for key in self.queue.claim(who, 20):
            self.send(who, key, "label", self.asked(given))
        assert self.queue.claim(who, 20) == []

    @rule(who=people, key=keys, given=answers)
    def label_in_a_tab_from_before_the_new_field(self, who, key, given):
        self.send(who, key, "label", {"category": given["category"]})

    @rule(who=people, key=keys, given=answers)
    def flag(self, who, key, given):
        self.send(who, key, "label", self.asked(given), flagged=True)

    @rule(who=people, key=keys, kind=st.sampled_from(["skip", "undo"]))
    def skip_or_undo(self, who, key, kind):
        self.send(who, key, kind)

    @precondition(lambda self: len(self.fields) == 1)
    @rule()
    def add_a_field(self):
        self.fields = tuple(VALUES)
        self.change(fields=self.fields)

    @rule(key=keys, given=st.none() | answers, lead=st.sampled_from(["Lea", "Max"]))
    def settle_or_leave_out(self, key, given, lead):
        decision = self.asked(given) if given else {}
        self.queue.record([(key, Entry("decision", lead, decision))])
        self.decided[key] = (decision, lead, dict(self.said[key]))

    @rule()
    def close_or_open(self):
        self.is_open = not self.is_open
        self.change(is_open=self.is_open)

    @rule()
    def publish(self):
        rows = self.exported()
        try:
            version = gold.publish(self.store, self.queue.project, "Lea").version
        except ConflictError:
            return
        self.versions.append(self.file(version))
        assert self.exported(version) == [row | {"gold_version": version} for row in rows]
        self.is_open = self.store.projects.get(self.queue.project.id).settings.is_open
        self.seen.add(f"version {version}")

    @precondition(lambda self: self.versions)
    @rule(key=keys, given=answers)
    def decide_again_and_publish(self, key, given):
        self.settle_or_leave_out(key, given, "Max")
        self.publish()

    @rule(who=people)
    def revoke(self, who):
        hand_back_everywhere(self.store, who)
        self.held.pop(who, None)
        with label_log.reading(self.store.database, self.queue.project) as items:
            assert all(not t.leased for name, t in items.tallies().items() if name == who)

    def file(self, version=None):
        return gold_table(self.store, self.queue.project, version).as_file("jsonl")

    def exported(self, version=None):
        return list(map(json.loads, self.file(version).splitlines()))

    def agreed(self, key):
        labels = self.said[key].values()
        whole = [given for given, _ in labels if len(given) == len(self.fields)]
        is_plain = len(whole) >= self.overlap and not any(flagged for _, flagged in labels)
        return is_plain and all(g.items() <= whole[0].items() for g, _ in labels) and whole[0]

    @invariant()
    def exports_hold_what_is_settled_under_its_authors(self):
        rows = {row["email_id"]: row for row in self.exported()}
        for key, row in rows.items():
            given = {field: row[field] for field in self.fields}
            behind = {e["annotator"]: (e["answers"], e["ambiguous"]) for e in row["labels"]}
            assert behind == self.said[key]
            self.seen.add(row["settled_by"])
            if key not in self.decided:
                assert (given, row["decided_by"]) == (self.agreed(key), None)
                continue
            decision, lead, then = self.decided[key]
            assert (given, row["decided_by"]) == (decision, lead)
            assert then.keys() <= behind.keys()
            for who, (now, flagged) in behind.items():
                if then.get(who) != (now, flagged):
                    assert not flagged
                    assert now.items() <= decision.items() | then.get(who, [{}])[0].items()
        for key in set(KEYS) - rows.keys():
            if key in self.decided:
                decision, _, then = self.decided[key]
                assert len(decision) < len(self.fields) or then != self.said[key]
            else:
                assert not self.agreed(key)

    @invariant()
    def published_versions_never_change(self):
        assert [self.file(n + 1) for n in range(len(self.versions))] == self.versions


def test_no_export_has_a_flagged_unsettled_or_misattributed_label(store):
    seen = set()
    effort = settings(max_examples=400 if THOROUGH else 30, stateful_step_count=40)
    run_state_machine_as_test(lambda: Labelling(store, seen), settings=effort)
    assert seen >= {"refused", "version 2", "agreement", "one label", "decision"}
