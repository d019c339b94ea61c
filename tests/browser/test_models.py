import json

from playwright.sync_api import expect

from envcore.store.store import Store
from tests.browser.actions import button, in_url, pick, settle
from tests.browser.test_library import HOSTILE
from tests.scripted_model import KEY, TRIAGES, ends_with, fails, says
from tests.servers import dashboard
from tests.support import take_steps


def fill(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.get_by_label(label, exact=True).blur()
    settle(page)


def start_run(page, number):
    page.wait_for_timeout(600)
    button(page, "Start the run").click()
    cards = page.locator('[class*="st-key-progress-"]')
    expect(cards).to_have_count(number)
    expect(cards.first).not_to_contain_text("playing")
    return cards.first


def test_choose_a_model_start_a_run_and_read_a_failed_steps_prompt_and_reply(
    page, model, tmp_path, monkeypatch
):
    monkeypatch.delenv("MODEL_NAME")
    (tmp_path / "models.yaml").write_text("prices: {'org/other:7b': {input: 1000, output: 2000}}")
    with dashboard(tmp_path, PLAYTHROUGH_MODELS=str(tmp_path / "models.yaml")) as server:
        page.goto(f"{server.url}/runs?env=email&tab=new")
        pick(page, "Agent", "llm:org/other:7b", exact=True)
        model.script = [fails(401, f"Wrong key {KEY}")]
        button(page, "Test the connection").click()
        expect(page.get_by_role("alert")).to_contain_text("Wrong key [key]. Check OPENAI_API_KEY.")
        page.wait_for_timeout(600)
        button(page, "Test the connection").click()
        expect(page.get_by_text("llm:org/other:7b answered in")).to_be_visible()

        fill(page, "Scenarios", "1")
        fill(page, "Tokens a reply", "50")
        page.get_by_text("Prompt and other settings").click()
        fill(page, "System prompt", "Be brief.\n{instructions}")
        fill(page, "Other request options", "seed=1")
        button(page, "Start the run").click()
        expect(page.get_by_role("alert")).to_contain_text("Other request options: Not valid JSON")
        fill(page, "Other request options", '{"seed": 1}')
        model.script = [TRIAGES, says(HOSTILE), ends_with("length", says("So the categ"))]
        expect(start_run(page, 1)).to_contain_text("cut off at max_tokens, which is 50")
        cut_off = model.bodies[-1]

        agent = page.get_by_role("combobox", name="Agent")
        agent.fill("unlisted")
        agent.press("Enter")
        settle(page)
        fill(page, "System prompt", "")
        expect(start_run(page, 2)).to_contain_text("llm:unlisted")
        typed, chosen = (store := Store(server.db)).runs.outlines()
        assert model.bodies[-1]["model"] == "unlisted"

        page.goto(f"{server.url}/runs?env=email&run={chosen}")
        expect(page.get_by_text("360 tokens in, 45 tokens out, $0.45")).to_be_visible()
        expect(page.get_by_role("cell", name="$0.45")).to_be_visible()
        page.goto(f"{server.url}/replay?episode={store.runs.episode_ids(chosen)[0]}&step=2")
        expect(page.get_by_text("not counted against it")).to_be_visible()
        page.get_by_role("link", name="What the model saw and said").click()
        for _ in range(2):
            expect(page.locator(".pt-model-reply")).to_contain_text('"finish_reason": "length"')
            expect(page.locator(".pt-model-reply")).to_contain_text("120 tokens in")
            expect(page.locator(".pt-model-request")).to_contain_text("That was refused")
            page.reload()
        page.locator(".pt-sent summary").first.click()
        expect(page.locator(".pt-sent pre").first).to_contain_text("Be brief.\nTriage the inbox")
        with page.expect_download() as download:
            button(page, "Download as JSON").click()
        assert json.loads(download.value.path().read_text()) == cut_off
        page.get_by_role("link", name="Request 1: refused").click()
        expect(page.locator(".pt-model-reply pre")).to_contain_text(
            json.dumps(HOSTILE, ensure_ascii=False)
        )
        page.get_by_role("link", name="Back to step 2").click()
        expect(page.get_by_text("not counted against it")).to_be_visible()
        assert in_url(page, "step") == "2"

        page.goto(f"{server.url}/runs?env=email&run={chosen}")
        fill(page, "Tokens a reply", "900")
        button(page, "Resume").click()
        expect(button(page, "Resume")).to_have_count(0)
        expect(page.get_by_text("Mean score").first).to_be_visible()
        page.goto(f"{server.url}/compare?of=runs&run_a={typed}&run_b={chosen}")
        expect(page.get_by_role("row", name="Agent llm:unlisted llm:org/other:7b")).to_be_visible()
        expect(page.get_by_role("cell", name="max_tokens from 50 to 900")).to_be_visible()
        page.get_by_text("The system prompts differ").click()
        expect(page.locator("ins")).to_have_text("+ Be brief.")
        assert KEY not in page.content() + server.log.read_text()
        assert "Traceback" not in server.log.read_text()


def test_the_library_writes_text_rows_and_measures_them(page, site_service):
    take_steps(site_service, site_service.start("email", {"seed": 1}, "agent").id, "oracle", 0)
    page.goto("/library")
    page.get_by_role("tab", name="Episodes").click()
    for choice in ("JSON in the reply", "Compact prompt"):
        page.get_by_text(choice).click()
        settle(page)
    button(page, "Measure the rows").click()
    expect(page.get_by_text("They need max_length=").first).to_be_visible()
    with page.expect_download() as download:
        button(page, "SFT conversations").click()
    rows = list(map(json.loads, download.value.path().read_text().splitlines()))
    assert all(row["completion"][0]["content"] and "tools" not in row for row in rows)
    assert len(rows) >= 5
