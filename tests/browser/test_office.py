import pytest
from playwright.sync_api import expect

from envcore.annotation import gold, projects
from envcore.core.tools import tool_call
from envcore.envs.office.tasks.families import FAMILIES
from envcore.evaluation.agents.autoplay import play_on
from envcore.evaluation.agents.callables import BuiltInPlayer
from envcore.store.annotation.projects import Settings
from tests.browser.actions import button, expect_step, pick, settle
from tests.browser.office_hands import Hands
from tests.browser.test_calendar import fill, open_tool
from tests.browser.test_library import HOSTILE
from tests.envs.office.playing import READS
from tests.support import THOROUGH

SOME_FAMILIES = ("clear_day", "refund_thread", "morning_mail")


def sit_down(page, service, **options):
    episode = service.start("office", {"seed": 1, **options}, "dashboard")
    return Hands(page, service, episode.id), episode.scenario


@pytest.mark.parametrize("family", FAMILIES if THOROUGH else SOME_FAMILIES)
def test_a_person_solves_each_family_with_no_json(page, site_service, family):
    hands, scenario = sit_down(page, site_service, task_id=family, mechanisms=8 if THOROUGH else 0)
    for call in scenario.hidden["solution"]:
        if not call["tool_name"].startswith(READS):
            hands.do(call)
    expect(page.locator(".pt-scores")).to_contain_text("Score1.00")
    assert site_service.verify(hands.episode_id).outcome == "verified"


def test_a_failure_shows_what_was_read_and_what_was_never_opened(page, site_service):
    hands, scenario = sit_down(
        page, site_service, task_id="refund_thread", split="test", mechanisms=8
    )
    check = next(
        c for c in scenario.hidden["checks"] if c["name"].startswith("The account's owner")
    )
    rule, record = check["evidence"]
    hands.open("Documents", rule["id"], "refunds")
    expect(page.locator(".pt-office-pane")).to_contain_text(rule["quote"])
    expect(page.locator(".pt-reward")).to_contain_text("reward at the end")
    page.reload()
    expect(page.locator(".pt-office-pane")).to_contain_text(rule["quote"])
    hands.open("Records", record["id"], record["id"])
    hands.ask(HOSTILE)
    hands.wait(30)
    expect(page.locator(".pt-office-said")).to_have_count(3)
    expect(page.locator(".pt-office-said.pt-own")).to_contain_text(HOSTILE)

    panel = hands.panel(hands.button("Finish"))
    button(panel, "Finish").click()
    expect(panel.get_by_role("alert")).to_contain_text("Fill in “Outcome”.")
    pick(panel, "Outcome", "done")
    button(panel, "Finish").click()
    broken = page.locator(".pt-office-checks .pt-notice", has_text=check["name"])
    expect(broken).to_contain_text("read it and broke it")
    missed = page.locator(".pt-office-checks .pt-notice", has_text="is refunded on").first
    expect(missed).to_contain_text("never found it")
    expect(missed).to_contain_text("Never opened.")

    broken.get_by_role("link", name="step 1").click()
    expect_step(page, 1)
    expect(page.locator(".pt-office-frame .pt-office-pane")).to_contain_text(rule["quote"])


def test_replay_shows_every_step_of_an_agent_and_runs_charts_the_mechanisms(page, site_service):
    episode = site_service.start(
        "office", {"task_id": "morning_mail", "seed": 2, "mechanisms": 8}, "agent"
    )
    steps = play_on(site_service, episode.id, BuiltInPlayer("oracle")).steps
    update = next(s for s in steps if s.action["tool_name"] == "update_ticket")
    page.goto(f"/replay?episode={episode.id}&step={update.index + 1}")
    expect(page.locator(".pt-details")).to_contain_text("priority went from low to")
    expect(page.locator(".pt-office-title")).to_have_text(
        f"Ticket {update.action['arguments']['id']}"
    )
    page.goto(f"/replay?episode={episode.id}&step={len(steps)}")
    expect(page.locator(".pt-office-checks")).to_contain_text("passed")
    page.goto("/runs?env=office&tab=charts")
    expect(page.locator(".js-plotly-plot", has_text="superseded rule")).to_be_visible()


def test_a_sandbox_episode_becomes_a_task_that_can_be_played(page, site_service):
    hands, scenario = sit_down(page, site_service, task_id="sandbox")
    order = next(key for key in scenario.world["records"] if key.startswith("ORD"))
    hands.issue_refund(order, 25, "Late")
    hands.send_mail([min(scenario.world["users"].keys() - {scenario.brief["user"]})], "Paid", order)
    hands.finish("done")

    button(page, "Save the task").click()
    expect(page.get_by_role("alert")).to_contain_text("Give the task a request and a name.")
    page.get_by_role("textbox", name="Request").fill(f"Refund something on {order}.")
    fill(page.locator("body"), "Task's name", "a small refund")
    page.get_by_text("Loosen", exact=True).first.click()
    page.get_by_text("Drop", exact=True).last.click()
    settle(page)
    button(page, "Save the task").click()
    page.get_by_role("link", name="Play it").click()
    button(page, "Start").click()
    expect(page.locator(".pt-request")).to_contain_text(f"Refund something on {order}.")

    again = Hands(page, site_service, site_service.recent(1)[0].id)
    again.issue_refund(order, 40, "Another amount will do")
    again.finish("done")
    expect(page.locator(".pt-scores")).to_contain_text("Score1.00")
    page.goto("/library?tab=Office")
    expect(page.get_by_text("1 task", exact=True)).to_be_visible()


def test_an_agents_step_is_corrected_with_a_form(page, site_service):
    source = site_service.start(
        "office", {"task_id": "refund_thread", "seed": 4, "mechanisms": 0}, "agent"
    )
    right = next(c for c in source.scenario.hidden["solution"] if c["tool_name"] == "issue_refund")
    wrong = {**right, "arguments": {**right["arguments"], "amount": 1}}
    site_service.step(source.id, wrong)
    site_service.stop(source.id)
    store = site_service.store
    project = projects.of_steps(
        store, "office steps", "office", [source.id], Settings(overlap=1), limit=9
    )
    page.goto(f"/label?project={project.id}&annotator=Ana")
    panel = open_tool(page, "issue_refund")
    pick(panel, "Order", right["arguments"]["orderId"])
    fill(panel, "Amount in dollars", str(right["arguments"]["amount"]))
    fill(panel, "Reason", right["arguments"]["reason"])
    button(panel, "Issue refund").click()
    expect(page.get_by_text("It ran on a fork.")).to_be_visible()
    page.get_by_text("never found it").click()
    button(page, "Save as wrong").click()
    expect(page.get_by_text("Every item has its labels")).to_be_visible()
    assert [item.answers["action"] for item in gold.settled(store, project)] == [right]


def test_a_read_applies_once_when_its_reply_is_lost_and_a_stale_one_is_refused(page, site_service):
    hands = Hands(page, site_service, site_service.start("office", {"seed": 0}, "dashboard").id)
    rows, box = page.locator("[data-open]"), page.get_by_role("textbox", name="Search mail")
    page.route("**/playing/move/*", lambda route: (route.fetch(), route.abort()), times=1)
    hands.step(rows.first)
    hands.search("Mail", "thanks")
    expect(box).to_be_focused()
    box.press("Enter")
    hands.step(page.get_by_role("button", name="Wait", exact=True).dblclick)
    assert hands.count == 3
    expect(page.get_by_role("alert")).to_be_hidden()

    site_service.step(hands.episode_id, tool_call("wait", {}))
    rows.first.click()
    expect(page.get_by_role("alert")).to_contain_text("Step 4 had just been taken")
    settle(page)
    hands.step(rows.first)
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(box).to_have_value("thanks")
