import json

from playwright.sync_api import expect

from tests.browser.actions import button, expect_step, in_url
from tests.support import ANSWER, take_steps


def finished(service):
    return take_steps(service, service.start("email", {"seed": 5}, "agent").id, "heuristic", 0)


def test_keys_slider_autoplay_and_the_url_agree(page, site_service):
    page.goto(f"/replay?episode={finished(site_service).id}&step=2")
    expect_step(page, 2)
    expect(page.locator(".js-plotly-plot")).to_contain_text("total so far")
    page.keyboard.press("ArrowRight")
    expect_step(page, 3)
    page.reload()
    expect_step(page, 3)
    page.keyboard.press("ArrowLeft")
    expect_step(page, 2)
    page.get_by_role("slider").fill("4")
    expect_step(page, 4)
    button(page, "Autoplay").click()
    expect_step(page, 5)
    expect(button(page, "Autoplay")).to_be_visible()
    assert in_url(page, "step") == "5"


def test_a_log_longer_than_the_frames_sent_ahead_can_be_stepped_through(page, site_service):
    episode_id = site_service.start("email", {"seed": 5}, "agent").id
    for action in [{"use_tool": "lookup_order"}] * 15 + [ANSWER] * 5:
        site_service.step(episode_id, action)
    page.goto(f"/replay?episode={episode_id}")
    expect_step(page, 1)
    page.get_by_role("slider").fill("19")
    expect_step(page, 19)
    button(page, "Verify").click()
    expect(page.get_by_text("Verified.")).to_be_visible()
    page.keyboard.press("t")
    expect(button(page, "Decide")).to_be_visible()
    assert site_service.episode(in_url(page, "episode")).header.fork_step == 18
    page.go_back()
    expect_step(page, 19)


def test_an_episode_played_over_http_is_listed_and_followed(page, site):
    with site.client() as http:
        episode_id = http.post("/reset", json={"player": "Faraway"}).json()["episode_id"]
        http.post("/step", json=ANSWER)
        page.goto("/replay")
        page.get_by_role("row").filter(has_text="Faraway").get_by_role("link").click()
        expect_step(page, 1)
        http.post("/step", json=ANSWER)
        expect_step(page, 2)
        page.goto(f"/play?episode={episode_id}")
        expect(page.get_by_text("not started in the dashboard")).to_be_visible()
        assert http.post("/reset", headers={"Origin": "http://other.example"}).status_code == 403
        assert http.get("/", headers={"Host": "other.example"}).status_code == 403


def test_a_downloaded_log_can_be_uploaded_and_verify_finds_the_doctored_step(
    page, site_service, tmp_path
):
    page.goto(f"/replay?episode={finished(site_service).id}")
    button(page, "Download").click()
    with page.expect_download() as download:
        button(page, "Episode file").click()
    log = json.loads(download.value.path().read_text())
    log["header"]["id"] = "doctored"
    log["steps"][3]["reward"] += 0.25
    (tmp_path / "log.jsonl").write_text(json.dumps(log))

    page.goto("/replay")
    page.locator("input[type=file]").set_input_files(tmp_path / "log.jsonl")
    button(page, "Verify").click()
    expect(page.get_by_role("alert")).to_contain_text("Step 4 differs in its reward")
    page.get_by_role("link", name="Go there").click()
    expect_step(page, 4)
