import csv

from playwright.sync_api import expect

from envcore.annotation.projects import PRACTICE, named
from envcore.store.store import Store
from tests.browser.actions import button, choose, expect_step, in_url, pick, settle
from tests.browser.test_labelling import expect_item, expect_saved, logged
from tests.browser.test_library import HOSTILE, card, upload
from tests.servers import dashboard
from tests.support import ANSWER
from tests.tickets import as_csv, exported, gold_of, help_desk, rows


def type_value(page, text):
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def intent_on_show(page):
    return gold_of(page.locator(".pt-body").inner_text())["intent"]


def test_from_two_files_to_published_gold_under_a_teams_labels(new_page, site_service, tmp_path):
    paths = [tmp_path / "desk_train.csv", tmp_path / "desk_test.csv"]
    for path, numbers in zip(paths, (range(30), range(30, 35)), strict=True):
        path.write_text(as_csv(row[:3] for row in rows(numbers)))
    lead = new_page()
    upload(lead, paths)
    lead.get_by_label("Name of that field").fill("intent")
    lead.get_by_label("Collection name").fill("whole job")
    settle(lead)
    button(lead, "Import").first.click()
    expect(lead.get_by_text("Labels: intent (15 values).").first).to_be_visible()
    splits = [row["split"] for row in exported(site_service.store, "whole job")]
    assert splits == ["train"] * 30 + ["test"] * 5

    button(card(lead, "whole job"), "Play").click()
    expect(lead.locator(".pt-picker input")).to_be_focused()
    type_value(lead, "no such value")
    expect(lead.get_by_text("No value matches")).to_be_visible()
    lead.locator(".pt-picker input").clear()
    for number in range(1, 6):
        type_value(lead, intent_on_show(lead)[:5])
        expect_step(lead, number)
        expect(lead.locator(".pt-reasons")).to_contain_text("+1.00intent")

    lead.goto("/review")
    pick(lead, "Collection", "whole job")
    pick(lead, "Order", "As imported")
    button(lead, "Create the project").click()
    expect(lead.get_by_text("Nobody has started yet")).to_be_visible()
    for who, typed in (("Ana", ("card", "parc", "inv")), ("Bo", ("card", "parc", "vou"))):
        page = new_page()
        page.goto(f"/label?project={in_url(lead, 'project')}&annotator={who}")
        for number, letters in enumerate(typed):
            expect_item(page, f"t{number}")
            page.keyboard.press("Enter")  # A slip, which must give no label.
            type_value(page, letters)
            if number == 0:
                page.reload()
        expect_saved(page)

    lead.get_by_role("tab", name="Agreement").click()
    lead.get_by_role("link", name="voucher problem").click()
    expect(lead.get_by_role("cell", name="Please look at my invoice")).to_be_visible()
    lead.get_by_role("tab", name="Settle").click()
    expect_item(lead, "t2")
    type_value(lead, "inv")
    expect_saved(lead)
    lead.get_by_role("tab", name="Gold").click()
    button(lead, "Publish version 1").click()
    expect(lead.get_by_role("cell", name="Version 1")).to_be_visible()
    with lead.expect_download() as download:
        button(lead, "CSV").click()
    found = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row["intent"] for row in found] == ["card_problem", "parcel_problem", "invoice_problem"]


def test_each_file_of_a_mixed_upload_has_its_own_columns_and_encoding(page, site_service, tmp_path):
    files = {
        "old.csv": "Notes\nCafé fermé\n".encode("cp1252"),
        "new.csv": "text\nСпасибо\n".encode(),
        "one.eml": b"Subject: Hello\n\nFrom a message",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    upload(page, [tmp_path / name for name in files])
    expect(page.locator("[class*=st-key-file-]")).to_have_count(2)
    settle(page)
    old = page.locator("[class*=st-key-file-]").filter(has_text="old.csv")
    pick(old, "Encoding", "Western")
    pick(old, "Text", "Notes")
    page.get_by_label("Collection name").fill("mixed")
    button(page, "Import").first.click()
    expect(page.get_by_text("3 added")).to_be_visible()
    texts = {row["email_text"] for row in exported(site_service.store, "mixed")}
    assert texts == {"Café fermé", "Спасибо", "From a message"}


def test_a_lead_renames_and_merges_values_in_the_library(page, site_service):
    help_desk(site_service.store, "edited", train=15, test=1)
    page.goto("/library?tab=Label+sets&labels=edited&value=parcel_problem")
    for name in ("Card Problem", "delivery"):
        page.get_by_role("textbox", name="Name", exact=True).fill(name)
        page.get_by_role("textbox", name="Description").fill(HOSTILE)
        button(page, "Save the value").click()
        if name != "delivery":
            expect(page.get_by_text("is already the name")).to_be_visible()
    expect(page.get_by_role("row", name="delivery")).to_contain_text(HOSTILE)
    page.reload()
    page.get_by_text("Merge or remove this value").click()
    settle(page)
    pick(page, "Merge it into", "card_problem")
    page.get_by_role("button", name="Merge", exact=True).first.click()
    expect(page.get_by_text("Formerly delivery, parcel_problem")).to_be_visible()
    assert [row["intent"] for row in exported(site_service.store, "edited")[:2]] == [
        "card_problem"
    ] * 2


def test_one_click_on_a_new_install_brings_an_email_to_label(page, tmp_path):
    with dashboard(tmp_path) as server:
        page.goto(server.url)
        button(page, "Start labelling").click()
        expect(page.locator(".pt-deck .pt-subject")).to_be_visible()
        choose(page, ANSWER)
        expect_saved(page)
        store = Store(server.db)
        (item,) = logged(store, named(store, PRACTICE)).values()
    assert item.labels["guest"].answers == ANSWER
