from playwright.sync_api import expect

from envcore.envs.email.agents.shift_oracle import ShiftOracle
from tests.browser.actions import button, decide, expect_step, open_inbox

TOOL_KEYS = {"lookup_order": "o", "check_payment": "p", "get_user_history": "h"}


def test_play_a_shift_to_its_end_with_one_mistake_and_replay_what_it_caused(page, site_service):
    episode = site_service.episode(open_inbox(page, site_service, task_id=4, seed=16))
    oracle, blunder = ShiftOracle(episode.scenario), None
    expect(page.locator(".pt-shift-clock")).to_contain_text("09:00")
    expect(page.locator(".pt-mail-list")).not_to_contain_text("due")
    while episode.is_open:
        action = oracle(episode.observation_after(count := len(episode.steps)))
        if "open" in action and not count:
            for _ in range(
                [row["email_id"] for row in episode.first_observation["queue"]].index(
                    action["open"]
                )
            ):
                page.keyboard.press("ArrowDown")
            page.keyboard.press("ArrowRight")
        elif "open" in action:
            page.locator(f'[data-open="{action["open"]}"]').click()
        elif "wait" in action:
            page.keyboard.press("t")
        elif "use_tool" in action:
            page.keyboard.type(TOOL_KEYS[action["use_tool"]] + "l")
        elif not blunder and action["category"] != "spam" and action["action"] == "forward":
            decide(page, action | {"action": "reply"})
            blunder = count + 1
        else:
            decide(page, action)
        expect_step(page, count + 1)
        episode = site_service.episode(episode.id)
    assert 0.8 < episode.result.score < 1
    expect(page.locator(".pt-scores")).to_contain_text(f"Score{episode.result.score:.2f}")

    page.get_by_role("link", name="Following up: ").click()
    expect(page.locator(".pt-message")).to_contain_text("Due ")
    page.get_by_role("link", name=f"step {blunder}", exact=True).click()
    expect(page.locator(".pt-reasons")).to_contain_text("It will come back.")
    expect(page.locator(".pt-mail-list")).to_contain_text("due")
    button(page, "Verify").click()
    expect(page.get_by_text("Verified.")).to_be_visible()
