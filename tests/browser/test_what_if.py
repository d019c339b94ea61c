from playwright.sync_api import expect

from tests.browser.actions import button, pick, settle
from tests.browser.test_runs import link, run
from tests.support import take_steps, without_gold
from tests.tickets import import_csv


def number_box(page, name):
    return page.get_by_role("spinbutton", name=name, exact=True)


def test_save_keeps_the_weights_on_screen(page, site_service):
    page.goto(f"/runs?tab=what-if&run={run(site_service, 'heuristic', 3, task_id=3).run_id}")
    for attempt in (1, 2, 3):
        wanted = {"category": attempt, "priority": attempt + 0.25, "action": attempt + 0.5}
        page.get_by_label("Keep these rules as").fill(f"attempt {attempt}")
        for field, weight in wanted.items():
            number_box(page, field).fill(str(weight))
        button(page, "Save").click()
        expect(page.get_by_text(f"--rules 'attempt {attempt}'")).to_be_visible()
        settle(page)
        saved = site_service.rules("email")[f"attempt {attempt}"].weights["3"]
        assert {field: saved[field] for field in wanted} == wanted
        assert {field: float(number_box(page, field).input_value()) for field in wanted} == wanted
    button(page, "Save").click()
    expect(page.get_by_text("There are rules named")).to_be_visible()
    expect(page.get_by_text("Saved. Choose them")).to_be_hidden()


def test_a_weight_stays_with_its_collection(page, site_service):
    for name in ("first desk", "second desk"):
        rows = "text,intent\nLost card,card\nLate parcel,parcel\n"
        import_csv(site_service.store, rows, {"intent": "intent"}, name=name)
        options = {"collection": name, "player": "Two desks"}
        take_steps(site_service, site_service.start("email", options, "agent").id, "oracle", 0)
    page.goto("/runs?tab=what-if&player=Two desks")
    number_box(page, "intent").fill("3")
    page.keyboard.press("Enter")
    expect(page.locator(".pt-what-if")).to_contain_text("→")
    pick(page, "On the collection", "second desk")
    expect(number_box(page, "intent")).to_have_value("1")


def test_changes_stay_with_the_rules_that_they_were_made_to(page, site_service):
    run(site_service, "heuristic", 4)
    started = site_service.start("calendar", {"rules": "classic"}, "agent")
    take_steps(site_service, started.id, "oracle", 0)
    start_from = page.get_by_role("combobox", name="Start from")
    page.goto("/runs?tab=what-if&played=classic")
    expect(start_from).to_have_value("classic")
    pick(page, "Episodes played under", "outcome")
    expect(start_from).to_have_value("outcome")
    pick(page, "Episodes played under", "classic")
    page.get_by_text("Clamp each step's reward").click()
    number_box(page, "time").fill("-7")
    page.keyboard.press("Enter")
    expect(page.locator(".pt-what-if")).to_contain_text("→")
    settle(page)
    link(page, "Calendar").click()
    expect(number_box(page, "time")).to_be_hidden()
    settle(page)
    assert "classic-" not in page.url
    expect(page.locator(".pt-what-if")).not_to_contain_text("→")


def test_it_says_how_many_episodes_it_priced_and_why_not_the_others(page, site_service):
    options = {"player": "Ten", "task_id": 1}
    for seed in range(8):
        started = site_service.start("email", {"seed": seed, **options}, "agent")
        take_steps(site_service, started.id, "oracle", 0)
    site_service.stop(site_service.start("email", options, "agent").id, "errored", "No answer.")
    take_steps(site_service, without_gold(site_service, **options).id, "heuristic", 0)
    page.goto("/runs?tab=what-if&player=Ten")
    count = page.get_by_role("status").filter(has_text="priced again")
    expect(count).to_contain_text("8 of 10 episodes")
    expect(count).to_contain_text("1 broke off with an error")
    expect(count).to_contain_text("1 had nothing to be graded against")
