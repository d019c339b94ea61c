import json

import pytest

from envcore import InvalidInputError, make, registry
from envcore.core.engine import Engine
from envcore.core.errors import ForbiddenError
from envcore.envs.calendar.actions import call
from envcore.formats.inputs.sources import Source
from envcore.formats.task_files import flaws, import_tasks, read_task, task_text
from envcore.runtime.grader import grade
from tests.envs.office.playing import SMALL_TASK
from tests.support import ROOT

ENVS = [env for env in registry.environments() if env.task_file]


def log(env, scenario, calls):
    engine = Engine(env, scenario, env.rules(env.task(scenario.task_id)))
    return [
        engine.step(one).model_dump(include={"observation", "findings"}) for one in calls
    ], engine.episode


@pytest.mark.parametrize(
    ("env", "task"),
    [pytest.param(env, task, id=task.task_id) for env in ENVS for task in env.graded_tasks],
)
def test_a_scenario_plays_the_same_after_a_trip_through_its_file(env, task):
    scenario = env.scenario(task, 3, env.options(), None)
    again = read_task(task_text(env.task_file.of(scenario, "t")), "").scenario(0, env.options())
    calls = scenario.hidden["solution"]
    for played in (calls, [*calls[: len(calls) // 2], calls[-1]]):
        assert log(env, again, played)[0] == log(env, scenario, played)[0]


@pytest.mark.parametrize("env", ["office", "calendar"])
def test_export_edit_import_and_evaluate(env, playthrough, tmp_path):
    for seed in (1, 2):
        assert (
            playthrough(
                "export",
                "task",
                "--env",
                env,
                "--seed",
                seed,
                "--split",
                "test",
                "-o",
                f"{seed}.yaml",
            ).returncode
            == 0
        )
    file = tmp_path / "2.yaml"
    file.write_text(file.read_text().replace("request: ", "request: Good morning. ", 1))
    report = json.loads(
        playthrough("import", "tasks", "1.yaml", "2.yaml", "--name", "ours", "--json").stdout
    )
    assert report["added"] == 2
    assert (
        json.loads(playthrough("import", "tasks", "1.yaml", "--name", "ours", "--json").stdout)[
            "added"
        ]
        == 0
    )
    for agent, score in (("oracle", 1), ("noop", 0)):
        run = playthrough(
            "eval",
            "--env",
            env,
            "--collection",
            "ours",
            "--agent",
            agent,
            "--episodes",
            4,
            "--json",
        )
        assert json.loads(run.stdout)["mean_score"] == score
    assert json.loads(playthrough("verify", "--json").stdout)["verified"] == 8
    assert (
        make(env).reset(collection="ours", seed=1).observation["task"].startswith("Good morning.")
    )
    again = playthrough("export", "task", "--env", env, "--collection", "ours", "--seed", 0).stdout
    assert again == (tmp_path / "1.yaml").read_text()

    file.write_text(file.read_text().replace("Good morning.", "Good day."))
    edited = playthrough("import", "tasks", "2.yaml", "--name", "ours")
    assert edited.returncode == 1
    assert "has another task named" in edited.stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("minutes: 30", "minutes: half an hour", "Line 16 (checks > item 3 > event > minutes): minutes: Input should be a valid integer"),
        ("attended: true", "atended: true", "Line 17 (checks > item 3 > event > atended): atended is not a known field."),
        ("date_of: call", "date_of: cal", "Line 10 (checks > item 2): 'cal' is not among the events."),
        ("total: 48}", "total: 50}", "Line 7 (checks > item 1): The reference solution fails “The lamp is refunded”."),
        ("orderId: ORD-1001", "orderId: ORD-7", "Line 27 (solution > item 1): This call fails. Nothing in records has"),
        ("  - finish: {outcome: done}\n", "", "Line 26 (solution): The reference solution does not end with finish."),
        ("may_contact: [ada@shop.example]\n", "", "It does harm: Mail went to ada@shop.example."),
        ("Moss, timezone: Europe/London", "Moss, timezone: London", "Line 39 (world > people > item 1 > timezone)"),
        ("end: 2027-03-02T13:00", "end: 2027-03-02T11:00", "Line 42 (world > events > item 1): end must be after start"),
        ("calendar: ben@", "calendar: bob@", "There is no calendar 'bob@example.com'."),
        ("user: me@", "user: you@", "Line 36 (world > user): you@example.com is not among the people."),
        ("at: 2027-02-26T15:00", "at: last Friday", "Line 51 (world > mail > item 1 > at)"),
        ("amount: 96, ", "", "A payment needs its amount."),
        ("TCK-1003", "PAY-1002", "An earlier item is the same, or has the same id."),
        ("name: a refund and a call", "name: [unclosed", "It is not valid YAML. Line"),
        ("env: office", "env: email", "env should be one of calendar, office, not 'email'."),
        ("env: office", "env: office\nformat: 2", "Line 2 (format)"),
        ("env: office", "env: &a office\nsplit: *a", "a reference (*) is not read"),
    ],
)  # fmt: skip
def test_a_mistake_is_reported_with_its_place(old, new, message):
    assert old in SMALL_TASK
    with pytest.raises(InvalidInputError) as raised:
        read_task(SMALL_TASK.replace(old, new), "")
    assert message in str(raised.value)


@pytest.mark.parametrize("outcome", ["done", "cannot"])
def test_a_task_that_doing_nothing_passes_is_refused(outcome):
    start, rest = SMALL_TASK.split("events:", 1)[0], SMALL_TASK.split("world:")[1]
    checks = "checks: [{name: It stays open, records: {kind: ticket, where: {status: open}}}]\n"
    with pytest.raises(InvalidInputError, match=r"Line 4 \(checks\): Doing nothing passes"):
        read_task(
            f"{start}{checks}solution: [wait, finish: {{outcome: {outcome}}}]\nworld:{rest}", ""
        )


def test_a_file_as_people_save_it_is_read_and_a_bad_one_does_not_stop_the_rest(store):
    typed = SMALL_TASK.replace("env: office", "env: Office\nsplit: Test").replace("\n", "\r\n")
    files = {
        "a.yml": typed.encode("utf-8-sig"),
        "b.yaml": b"- 1\n",
        "c.yaml": b"#" * (2 * 2**20 + 1),
    }
    report = import_tasks(store, [Source.of_bytes(*file) for file in files.items()], "ours")
    assert (report.added, len(report.skipped), bool(report.failed)) == (1, 2, True)
    office = registry.environment("office")
    with pytest.raises(ForbiddenError):
        grade(office, {"collection": "ours", "seed": 0, "actions": []}, store)
    with pytest.raises(InvalidInputError, match="no train tasks"):
        make("office").reset(collection="ours", split="train")
    with pytest.raises(InvalidInputError, match="tasks of its own"):
        make("office").reset(collection="ours", task_id="clear_day")


def test_tasks_and_events_do_not_share_a_collection(playthrough, tmp_path):
    event = "BEGIN:VEVENT\nUID:1\nDTSTART:20270301T090000Z\nDURATION:PT1H\nEND:VEVENT"
    (tmp_path / "a.ics").write_text(f"BEGIN:VCALENDAR\n{event}\nEND:VCALENDAR\n")
    playthrough("export", "task", "--env", "calendar", "-o", "a.yaml")
    assert playthrough("import", "calendar", "a.ics", "--name", "events").returncode == 0
    assert playthrough("import", "tasks", "a.yaml", "--name", "tasks").returncode == 0
    assert (
        "something else than tasks"
        in playthrough("import", "tasks", "a.yaml", "--name", "events").stderr
    )
    assert "holds tasks" in playthrough("import", "calendar", "a.ics", "--name", "tasks").stderr


@pytest.mark.parametrize("env", ENVS, ids=lambda env: env.name)
def test_the_published_schema_is_the_current_one(env, playthrough):
    published = ROOT / "docs" / "schemas" / f"{env.name}-task.json"
    assert playthrough("export", "task-schema", "--env", env.name).stdout == published.read_text()


@pytest.mark.parametrize("env", ENVS, ids=lambda env: env.name)
def test_a_sandbox_s_changes_are_kept_loosened_or_dropped(env):
    sandbox = env.scenario(env.task("sandbox"), 0, env.options(), None)
    me, day = sandbox.brief["user"], sandbox.brief["week"]
    guest = next(e for e, user in sandbox.world["users"].items() if e != me and "seats" not in user)

    def book(title, hour, guests):
        times = {
            e: {"dateTime": f"{day}T{h}:00:00", "timeZone": sandbox.brief["timeZone"]}
            for e, h in (("start", hour), ("end", hour + 1))
        }
        return call(
            "create_event",
            calendarId="primary",
            summary=title,
            attendees=[{"email": g} for g in guests],
            **times,
        )

    done = call("finish", outcome="done")
    _, episode = log(env, sandbox, [book("Review", 20, [guest]), book("Notes", 21, [])])
    assert [change.what.split(",")[0] for change in sorted(env.task_file.changes_in(episode))] == [
        "Added “Notes”",
        "Added “Review”",
    ]

    def passes(choice, calls):
        choices = [
            choice if "Review" in change.what else "drop"
            for change in env.task_file.changes_in(episode)
        ]
        task = env.task_file.from_sandbox(episode, "t", "Book a review.", choices)
        assert flaws(task) == []
        scenario = read_task(task_text(task), "").scenario(0, env.options())
        return log(env, scenario, [*calls, done])[1].result.success

    assert passes("keep", [book("Review", 20, [guest])])
    assert not passes("keep", [book("Review", 19, [guest])])
    assert passes("loosen", [book("Review", 19, [guest])])
    assert not passes("loosen", [book("Review", 19, [])])
    assert (
        "Doing nothing passes"
        in flaws(env.task_file.from_sandbox(episode, "t", "Nothing.", ["drop"] * 2))[0][1]
    )
