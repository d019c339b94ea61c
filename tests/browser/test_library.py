import json

from playwright.sync_api import expect

from tests.browser.actions import button, decide, expect_step, settle

HOSTILE = (
    "$5-$10 **bold** ![x](/beacon.png) <img src=/beacon.png> :smile: www.example.com "
    "<script>document.title='beacon'</script>"
)


def upload(page, path):
    page.goto("/library")
    expect(page.get_by_text("Your collections").first).to_be_visible()
    settle(page)
    page.locator("input[type=file]").first.set_input_files(path)


def card(page, name):
    return page.locator("[class*=st-key-collection-]").filter(has_text=name)


def test_pick_a_column_preview_import_play_and_download(page, tmp_path):
    path = tmp_path / "tickets.csv"
    path.write_text("Notes;Category\nMy till is down;Support\n;\nBuy pills;spam\n;sales\n")
    upload(page, path)
    expect(page.get_by_text("No column is recognised as the text")).to_be_visible()
    page.get_by_role("combobox", name="Text").click()
    page.get_by_role("option", name="Notes").click()
    expect(page.get_by_role("cell", name="My till is down")).to_be_visible()
    for name in (" ", "tickets"):
        page.get_by_label("Collection name").fill(name)
        button(page, "Import").click()
        if name == " ":
            expect(page.get_by_role("alert")).to_contain_text("needs a name")
            page.wait_for_timeout(600)  # Any sooner would be a double click.
    expect(page.get_by_text("2 added, 0 already there, 1 skipped.")).to_be_visible()
    expect(page.get_by_text("It has no text. (tickets.csv, line 5)")).to_be_visible()

    with page.expect_download() as download:
        button(card(page, "tickets"), "Download").first.click()
    lines = download.value.path().read_text().splitlines()
    assert [json.loads(line)["category"] for line in lines] == ["support", "spam"]

    button(card(page, "tickets"), "Play").click()
    expect(button(page, "Decide")).to_be_visible()
    for number in (1, 2):
        is_spam = "pills" in page.locator(".pt-body").inner_text()
        decide(page, {"category": "spam" if is_spam else "support"})
        expect_step(page, number)
    expect(page.locator(".pt-scores")).to_contain_text("Score0.93")

    page.goto("/library")
    button(card(page, "tickets"), "Delete").first.click()
    button(page, "Delete the collection").click()
    expect(card(page, "tickets")).to_have_count(0)


def test_users_text_is_shown_literally_and_loads_nothing(page, site_service, tmp_path):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    name = "![n](/beacon.png)<img src=/beacon.png>"
    fields = dict.fromkeys(("subject", "sender_name", "email_text", "rationale"), HOSTILE)
    email = {
        **fields,
        "category": "sales",
        "tool": "lookup_order",
        "attachments": [HOSTILE],
        name: "x",
        "priority": HOSTILE,
    }
    (tmp_path / "hostile.jsonl").write_text(json.dumps(email))

    def expect_literal(selector, text=HOSTILE):
        expect(page.locator(selector).first).to_contain_text(text)
        assert page.locator(".stMain").locator("img, .katex, a[href*='example.com']").count() == 0

    upload(page, tmp_path / "hostile.jsonl")
    expect_literal(".pt-table", HOSTILE[:100])
    page.get_by_label("Collection name").fill(name)
    button(page, "Import").click()
    expect_literal("[class*=st-key-collection-]:has-text('beacon')", name)

    options = {"task_id": 1, "collection": name, "player": HOSTILE}
    episode = site_service.start("email", options, "dashboard")
    page.goto(f"/play?episode={episode.id}")
    expect_literal(".pt-subject")
    expect_literal(".pt-body")
    page.keyboard.press("o")
    page.get_by_label("Id to look up").fill(HOSTILE)
    page.keyboard.press("Enter")
    expect_literal(".pt-lookup")
    decide(page, {"category": "sales"})
    expect_step(page, 2)
    expect_literal(".pt-stack .pt-notice")
    button(page, "Replay it").click()
    expect_literal(".pt-body")
    page.goto("/")
    expect_literal(".pt-table")
    assert page.title() == "Playthrough"
    assert [url for url in requests if "beacon" in url] == []


def test_training_data_downloads(page):
    page.goto("/library?tab=Episodes")
    with page.expect_download() as download:
        button(page, "SFT conversations").first.click()
    first = json.loads(download.value.path().read_text().splitlines()[0])
    assert first["messages"][-1]["tool_calls"][0]["function"]["name"] == "finish"
