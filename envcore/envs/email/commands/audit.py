"""What `playthrough audit` says about labelled mail."""

from collections.abc import Sequence
from dataclasses import asdict

from envcore.annotation.projects import MAIL
from envcore.cli.output import print_table, say
from envcore.core.data import Json
from envcore.core.errors import InvalidInputError
from envcore.core.labels.label_set import SHORT, LabelSet
from envcore.core.scenario import SPLITS
from envcore.envs.email.audit import audit_fields, duplicates_across_splits
from envcore.envs.email.builtin import built_in_mail
from envcore.envs.email.tasks.shift.templates import written_out
from envcore.store.store import Store

_DUPLICATES_SHOWN = 10


def audit_data(store: Store, collection: str | None) -> dict[str, Json]:
    if collection:
        mail = store.collections.get(MAIL, collection).with_all_gold()
        return {collection: _flaws(list(mail), mail.label_set)}
    of_the_shift = [email.model_dump() for split in SPLITS for email in written_out(split)]
    return {"built-in": _flaws(list(built_in_mail())), "built-in shift": _flaws(of_the_shift)}


def _flaws(emails: Sequence[Json], own_labels: LabelSet | None = None) -> Json:
    if not (fields := audit_fields(emails, own_labels)):
        raise InvalidInputError("That collection has no gold to audit. Label it, and publish.")
    return {
        "emails": len(emails),
        "fields": {name: {**asdict(f), "shortcuts": f.shortcuts} for name, f in fields.items()},
        "near_duplicates": list(map(asdict, duplicates_across_splits(emails))),
    }


def print_audit(name: str, found: Json) -> None:
    say(f"{name}, {found['emails']:,} emails. Labels guessed right from one clue alone:")
    fields = found["fields"]
    rows = (
        (field, f"{f['commonest']:.0%}", *(f"{share:.0%}" for share in f["predicted_by"].values()))
        for field, f in fields.items()
    )
    print_table(("Field", "no clue", *next(iter(fields.values()))["predicted_by"]), rows)
    for field, facts in fields.items():
        say(f"{field}: {_balance(facts['balance'])}")
    for field, facts in fields.items():
        for clue in facts["shortcuts"]:
            say(f"Shortcut: the {clue} gives the {field} away.")
    say(f"Near-duplicates across splits: {len(found['near_duplicates']):,}.")
    for pair in found["near_duplicates"][:_DUPLICATES_SHOWN]:
        sides = (
            f"{key} ({split})" for key, split in zip(pair["email_ids"], pair["splits"], strict=True)
        )
        say(f"  {' and '.join(sides)}: {pair['similarity']:.0%} alike")
    say("")


def _balance(counts: dict[str, int]) -> str:
    def listed(values: Sequence[str]) -> str:
        return ", ".join(f"{value} {counts[value]:,}" for value in values)

    if len(counts) <= SHORT:
        return listed(list(counts))
    ranked = sorted(counts, key=lambda value: -counts[value])
    return (
        f"{len(counts):,} values. Commonest: {listed(ranked[:3])}. Rarest: {listed(ranked[-3:])}."
    )
