from playwright.sync_api import expect

from envcore.envs.email.builtin import built_in_mail
from envcore.envs.email.models import LABELS
from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from tests.browser.actions import button, choose, decide, expect_step, in_url, open_inbox, settle
from tests.servers import dashboard
from tests.support import ANSWER, built_in_email, gold_for


def gold_now(page, service):
    episode = service.episode(in_url(page, "episode"))
    return gold_for(episode.observation_after(len(episode.steps)))


def test_play_refresh_finish_replay_fork_and_finish_the_fork(page, site_service):
    page.goto("/play")
    page.get_by_label("Your name").fill("Ana")
    button(page, "Start").click()
    expect(button(page, "Decide")).to_be_in_viewport()
    parent = in_url(page, "episode")
    for number in range(1, 6):
        gold = gold_now(page, site_service)
        wrong = next(action for action in LABELS["action"] if action != gold["action"])
        decide(page, {**gold, "action": wrong} if number == 3 else gold)
        expect_step(page, number)
        if number == 2:
            page.reload()
            expect(button(page, "Decide")).to_be_visible()
            expect(page.locator(".pt-waterfall")).to_contain_text("department")
    expect(page.locator(".pt-scores")).to_contain_text("Score0.81Best possible0.")

    button(page, "Replay it").click()
    expect_step(page, 1)
    page.keyboard.press("m")
    expect_step(page, 3)
    button(page, "Take over from here").click()
    expect(button(page, "Decide")).to_be_visible()
    for number in range(3, 6):
        decide(page, gold_now(page, site_service))
        expect_step(page, number)
    expect(page.locator(".pt-scores")).to_contain_text("Score0.85")
    fork = site_service.episode(in_url(page, "episode"))
    assert (fork.header.parent_id, fork.header.player) == (parent, "Ana")
    assert site_service.episode(parent).result.score == 0.81

    page.get_by_role("link", name="its parent").click()
    expect(page.get_by_role("link", name="Fork at step 3")).to_be_visible()


def test_keys_typed_ahead_land_on_the_right_emails(page, site_service):
    episode_id = open_inbox(page, site_service)
    for email in site_service.episode(episode_id).scenario.brief["emails"]:
        decide(page, gold_for({"current_email": email}))
    expect(page.locator(".pt-scores")).to_contain_text("Score0.85")


def test_looking_up_shows_the_record_and_no_gold(page, site_service):
    email = built_in_email(tool="lookup_order")
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f)))
    replies = []
    page.on("response", lambda reply: "/move/" in reply.url and replies.append(reply))
    episode_id = open_inbox(page, site_service, email_id=email["email_id"])
    page.keyboard.press("o")
    page.keyboard.press("l")
    expect(page.locator(".pt-lookup")).to_contain_text(email["orders"][0]["items"])
    decide(page, gold_for({"current_email": email}))
    expect(page.get_by_text(email["rationale"])).to_be_visible()

    def was_sent(email):
        words = max(built_in_mail().find(email["email_id"])["rationale"].split("'"), key=len)
        return words.encode() in b"".join([*frames, *(reply.body() for reply in replies)])

    emails = site_service.episode(episode_id).scenario.brief["emails"]
    assert len(replies) == 2
    assert [was_sent(email) for email in emails] == [True, False, False, False, False]


def test_an_incomplete_answer_says_what_is_missing(page, site_service):
    episode_id = open_inbox(page, site_service)
    decide(page, {"category": "spam", "action": "archive"})
    expect(page.get_by_text("Still to choose: priority, department.")).to_be_visible()
    assert site_service.episode(episode_id).steps == ()


def test_a_double_click_applies_once(page, site_service):
    episode_id = open_inbox(page, site_service, player="Ana")
    choose(page, ANSWER)
    button(page, "Decide").dblclick()
    expect_step(page, 1)
    # The slowest double click: the page is redrawn between its two halves.
    button(page, "Let it take this step").click()
    expect_step(page, 2)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    decide(page, ANSWER)
    expect(page.get_by_text("Step 3, by Ana")).to_be_visible()
    button(page, "Let it finish").dblclick()
    expect(page.locator(".pt-scores")).to_be_visible()
    episode = site_service.episode(episode_id)
    actors = [episode.actor(step) for step in episode.steps]
    assert actors == ["Ana", "heuristic", "Ana", "heuristic", "heuristic"]


def test_a_move_applies_once_when_its_reply_is_lost_and_a_stale_one_is_refused(page, site_service):
    episode_id = open_inbox(page, site_service)
    page.route("**/playing/move/*", lambda route: (route.fetch(), route.abort()), times=1)
    decide(page, ANSWER)
    expect_step(page, 1)
    decide(page, ANSWER)
    expect_step(page, 2)
    settle(page)
    assert len(site_service.episode(episode_id).steps) == 2
    site_service.step(episode_id, {"use_tool": "lookup_order"})
    decide(page, ANSWER)
    expect(page.get_by_role("alert")).to_contain_text("Step 3 had just been taken")
    expect_step(page, 3)
    expect(button(page, "Decide")).to_be_in_viewport()
    decide(page, ANSWER)
    expect_step(page, 4)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_two_browsers_never_affect_each_other(new_page, site_service):
    pages = [new_page(), new_page()]
    for page in pages:
        page.goto("/")
        button(page, "Play now").first.click()
        expect(button(page, "Decide")).to_be_visible()
    choose(pages[0], ANSWER)
    for number in (1, 2):
        decide(pages[1], gold_now(pages[1], site_service))
        expect_step(pages[1], number)
    pages[0].keyboard.press("Enter")
    expect_step(pages[0], 1)
    first, second = (site_service.episode(in_url(page, "episode")) for page in pages)
    assert [step.action for step in first.steps] == [ANSWER]
    assert [step.reward for step in second.steps] == [0.95, 0.9]


def test_an_open_page_carries_on_after_the_server_is_killed(page, tmp_path):
    with dashboard(tmp_path) as server:
        service = EpisodeService(Store(server.db))
        episode_id = open_inbox(page, service, server.url)
        decide(page, ANSWER)
        expect_step(page, 1)
        server.kill()
        server.start()
        page.reload()
        expect_step(page, 1)
        button(page, "Let it finish").click()
        button(page, "Replay it").click()
        button(page, "Verify").click()
        expect(page.get_by_text("Verified.")).to_be_visible()
        assert len(service.episode(episode_id).steps) == 5


def test_an_unknown_episode_says_so(page):
    page.goto("/play?episode=**nothing**")
    expect(page.get_by_role("alert")).to_contain_text("There is no episode '**nothing**'.")


def test_a_link_names_the_environment_and_the_choice_goes_into_the_address(page):
    page.goto("/play?env=calendar")
    expect(page.get_by_role("radio", name="Calendar")).to_be_checked()
    page.get_by_role("radio", name="Email triage").click()
    expect(page.get_by_text("Give each of 5 emails")).to_be_visible()
    assert in_url(page, "env") == "email"
    page.go_back()
    expect(page.get_by_role("radio", name="Calendar")).to_be_checked()


def test_the_top_bar_leads_out_of_an_episode_and_a_theme_holds_on_every_page(page, site_service):
    open_inbox(page, site_service)
    page.get_by_role("link", name="Play", exact=True).click()
    expect(page.get_by_text("More options")).to_be_visible()
    page.get_by_role("button", name="Main menu").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    page.goto("/replay")
    expect(page.locator(".stApp")).to_have_css("background-color", "rgb(18, 20, 28)")
