from playwright.sync_api import expect

from envcore.envs.openenv.discovery import discover
from tests.browser.actions import button, expect_step, pick
from tests.envs.openenv.test_remote import SECRET


def test_play_replay_verify_and_fork_a_stock_openenv_server(page, site_service, stock_server):
    def guess(number, step):
        page.get_by_role("spinbutton", name="Number").fill(str(number))
        button(page, "Step").last.click()
        expect_step(page, step)

    site_service.store.servers.put("guess", discover(f"{stock_server.url}/guess"))
    page.goto("/play?env=guess")
    page.get_by_role("spinbutton", name="Seed").fill("7")
    button(page, "Start").click()
    expect(page.locator(".pt-observed")).to_contain_text("Guess my number")
    expect(page.get_by_text("![x](/beacon.png)")).to_be_visible()
    button(page, "Step").last.click()
    expect(page.get_by_role("alert")).to_contain_text("Fill in number.")
    page.get_by_role("spinbutton", name="Number").fill("2.5")
    page.wait_for_timeout(600)  # Any sooner would be a double click.
    button(page, "Step").last.click()
    expect(page.get_by_role("alert")).to_contain_text("Number must be a whole number")
    pick(page, "Mood", "bold")
    page.wait_for_timeout(600)
    guess(SECRET - 1, 1)
    expect(page.locator(".pt-observed")).to_contain_text("Higher.")
    expect(page.locator(".pt-reasons")).to_contain_text("guess")
    page.wait_for_timeout(600)  # Any sooner would be a double click.
    guess(SECRET, 2)
    expect(page.locator(".pt-scores")).to_have_text("Score1.00")

    button(page, "Replay it").click()
    expect(page.locator(".pt-exchange")).to_contain_text(f"Number{SECRET - 1}Moodbold")
    expect(page.locator(".pt-details")).to_contain_text("1 request")
    button(page, "Verify").click()
    expect(page.get_by_text("Verified.")).to_be_visible()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("t")
    expect(page.locator(".pt-observed")).to_contain_text("Higher.")
    guess(SECRET, 2)
    expect(page.locator(".pt-scores")).to_have_text("Score1.00")
