"""Remarks like those that a task rests on, about other people, things and days."""

from envcore.core.data import Json
from envcore.envs.office.tasks.draft import Draft
from envcore.envs.office.tasks.fortnight import WORKING_DAYS
from envcore.envs.office.tasks.obstacles import HABITS, PARTS_OF_A_DAY
from envcore.envs.office.tasks.wordings import texts

_OTHER_DAYS = [day + weeks * 7 for day in range(5) for weeks in (-2, -1, 2, 3, 4)]


def add_other_remarks(draft: Draft) -> None:
    pick, names = draft.random.choice, texts("names")

    def age() -> int:
        return draft.mailbox.working_day(17, 60)

    def day() -> str:
        return draft.on(pick(_OTHER_DAYS))

    for person in draft.unassigned[:3]:
        draft.remark("standing_request", person, "", when=pick(HABITS)[0])
    for _ in range(3):
        writer, who = draft.random.some(draft.staff, 2)
        draft.remark(
            "taken_along",
            writer,
            "",
            age(),
            who=draft.name(who),
            day=day(),
            hours=pick(PARTS_OF_A_DAY)[0],
        )
        draft.time.add_all_day(pick(draft.staff), pick(names["day_notes"]), pick(WORKING_DAYS))
    for team, *_ in draft.random.some(names["staff"], 2):
        draft.announce(
            "team_day", "people", "", age(), team=team, day=day(), hours=pick(PARTS_OF_A_DAY)[0]
        )
    draft.remark(
        "not_before",
        draft.roles["finance"],
        "",
        project=draft.word("projects"),
        day=draft.on(pick(WORKING_DAYS)),
        time="13:00",
    )
    for person in draft.unassigned[:2]:
        role, name, place = draft.word("duties"), draft.name(person), draft.word("sites")
        now: Json = {"day": draft.on(pick(WORKING_DAYS[1:])), "hours": pick(PARTS_OF_A_DAY)[0]}
        draft.announce("appointed", "people", "", age(), who=name, role=role)
        draft.announce("called_together", "facilities", "", role=role, **now)
        draft.remark(
            "outing",
            draft.roles["it"],
            "",
            age(),
            who=name,
            place=place,
            day=draft.on(pick((14, 15))),
            hours=now["hours"],
        )
        draft.remark(
            "outing_moved",
            draft.roles["it"],
            "",
            10,
            place=place,
            day=draft.on(pick(WORKING_DAYS[1:])),
        )
    first = pick((-14, 21))
    draft.announce(
        "closure",
        "facilities",
        "",
        age(),
        room=draft.name(pick(draft.rooms)),
        first=draft.on(first),
        last=draft.on(first + 4),
    )
    sold = {record.get("product") for record in draft.world["records"].values()}
    if unsold := [one["name"] for one in names["products"] if one["name"] not in sold]:
        draft.announce("fee_waived", "finance", "", product=pick(unsold))
    draft.announce(
        "in_dispute",
        "finance",
        "",
        firm=draft.word("suppliers"),
        lawyer=draft.name(draft.roles["legal"]),
    )
