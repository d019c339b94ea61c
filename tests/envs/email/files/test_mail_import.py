import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import envcore
from envcore.envs.email.files.collection import export_mail, import_mail, preview_mail
from envcore.envs.email.files.reader import ReadOptions
from envcore.formats.inputs.sources import Source, sources_at
from tests.support import ANSWER

ROWS = [
    ["email_id", "subject", "sender", "email_text", "category", "department"],
    ["007", "Café bill", "zoe@example.com", "Charged twice,\nplease; help", "billing", "finance"],
    ["8", "=SUM(A1)", "al@example.org", 'The "till" is down', "support", "support_team"],
]
EMAILS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def delimited(rows, separator=","):
    return "".join(
        separator.join('"' + cell.replace('"', '""') + '"' for cell in row) + "\n" for row in rows
    )


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "Hidden" else "visible"
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    book.save(saved)
    return saved.getvalue()


CSV = delimited(ROWS)
JSONL = "".join(json.dumps(email, ensure_ascii=False) + "\n" for email in EMAILS)
RENAMED = [
    ["ID", " Subject ", "FROM", "Message Body", "Gold Category", "Dept"],
    [*ROWS[1][:4], " Billing.", "ＦINANCE\0"],
    [*ROWS[2][:4], "Support", "Support Team"],
]
SAME_MAIL = {
    "plain.csv": CSV,
    "semicolons.CSV": delimited(ROWS, ";"),
    "tabs.tsv": delimited(ROWS, "\t"),
    "spaced.csv": delimited(ROWS, ", "),
    "excel.csv": ("sep=;\n" + delimited(ROWS, ";")).replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode.txt": delimited(ROWS, "\t").encode("utf-16"),
    "titled.csv": "Support mail, March\n,,,\n\n" + CSV + ",,,,,\n\n",
    "joined.csv": delimited([ROWS[0], ROWS[1], ROWS[0], ROWS[2]]),
    "renamed.csv": delimited(RENAMED),
    "book.xlsx": workbook(Mail=[["Export"], [], *ROWS[:2], [8, *ROWS[2][1:]]]),
    "sheets.xlsx": workbook(March=ROWS[:2], April=[ROWS[0], ROWS[2]]),
    "lines.jsonl": "\ufeff" + JSONL.replace("\n", "\r\n\r\n"),
    "lines.json": JSONL,
    "array.json": json.dumps(EMAILS, indent=2),
    "array.jsonl": json.dumps(EMAILS),
    "wrapped.json": json.dumps({"description": "March", "emails": EMAILS}),
    "nested.jsonl": "".join(
        json.dumps(
            dict(zip(ROWS[0][:4], row, strict=False))
            | {"gold": {"category": row[4], "department": row[5]}}
        )
        + "\n"
        for row in ROWS[1:]
    ),
}


@pytest.fixture
def imported(store):
    def run(name, content, **options):
        content = content.encode() if isinstance(content, str) else content
        return import_mail(store, [Source.of_bytes(name, content)], "mine", ReadOptions(**options))

    return run


def exported(store):
    return [json.loads(line) for line in export_mail(store, "mine")]


def reasons(report):
    return " ".join(map(str, report.skipped.values()))


@pytest.mark.parametrize("name", SAME_MAIL)
def test_a_file_as_people_save_it_gives_the_same_mail(imported, store, name):
    report = imported(name, SAME_MAIL[name])
    assert (report.skipped, report.warnings) == ({}, {})
    assert exported(store) == [{**email, "split": "train"} for email in EMAILS]


def test_one_column_of_text_with_commas_is_not_split(imported, store):
    imported("one.csv", "text\nHello, I need help\nThanks, bye\n")
    assert [email["email_text"] for email in exported(store)] == [
        "Hello, I need help",
        "Thanks, bye",
    ]


def test_a_legacy_encoding_is_named_and_can_be_given(imported, store):
    report = imported("old.csv", CSV.encode("cp1252"))
    assert report.failed
    assert "--encoding" in reasons(report)
    assert not imported("old.csv", CSV.encode("cp1252"), encoding="cp1252").failed
    assert {email["subject"] for email in exported(store)} == {"Café bill", "=SUM(A1)"}


def test_other_columns_are_listed_and_can_be_picked(imported, store):
    table = "Who,Notes\nAnn Lee <ann@example.com>,Please call\n"
    assert "Who, Notes" in reasons(imported("a.csv", table))
    assert "no column 'Memo'" in reasons(imported("a.csv", table, columns={"text": "Memo"}))
    assert store.collections.summaries("email") == []
    imported("a.csv", table, columns={"text": "notes", "sender": "Who"})
    (email,) = exported(store)
    assert (email["sender"], email["sender_name"]) == ("ann@example.com", "Ann Lee")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": \n{"text": "b"}\n', "line 2"),
        ("a.jsonl", '{"text": \n{"text": "a"}\n{"text": "b"}\n', "line 1"),
        ("a.jsonl", '{"text": "a"}\n' + "[" * 10**5 + '\n{"text": "b"}', "nested"),
        ("a.json", '[{"text": "a"}, 7, {"text": "b"}]', "item 2"),
        ("a.csv", "id,text\n1,a\n2,\n3,b\n", "no text"),
        ("a.csv", "id,text\n1,a\n2,one, two\n3,b\n", "more cells"),
        ("a.csv", 'id,text\n1,a\n2,"one" two\n3,b\n', "quotation mark"),
        ("a.csv", "id,text\n1,a\n1,other\n3,b\n", "something different"),
        ("a.csv", f"id,text\n1,a\n2,{'x' * 200_001}\n3,b\n", "200,000 characters"),
        (
            "a.mbox",
            "From - \nSubject: 1\n\na\n\nFrom - \nJunk: 1\n\n?\n\nFrom - \nSubject: 2\n\nb\n",
            "message 2",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_one_bad_message_loses_no_other(imported, store, name, content, cause):
    report = imported(name, content)
    assert [email["email_text"] for email in exported(store)] == ["a", "b"]
    assert report.skipped_count == 1
    assert cause in reasons(report)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "id,text\n", "no rows"),
        (
            "a.csv",
            "Hi,al@example.com,Help\nBye,bo@example.com,text\nYo,cy@example.com,Hm\n",
            "no header",
        ),
        ("a.csv", "text,Text\na,b\n", "Two columns"),
        ("a.xlsx", "text\nhello", "spreadsheet"),
        ("a.json", '[{"text": "a"', "Not valid JSON"),
        ("a.eml", "Dear diary", "not an email"),
        ("a.pdf", "%PDF-1.7", "It is not .eml"),
    ],
)
def test_a_file_without_mail_says_why(imported, name, content, cause):
    report = imported(name, content)
    assert report.failed
    assert cause in reasons(report)


def test_an_mbox_keeps_body_lines_that_start_with_from(imported, store):
    body = "Hi\n\nFrom now on, call at 9:30\nplease.\n\n>From Ann"
    imported("a.mbox", f"From a@example.com Mon Mar  1 09:00:00 2027\nSubject: 1\n\n{body}\n")
    assert [email["email_text"] for email in exported(store)] == [body.replace(">", "")]


def test_a_maildir_and_a_thunderbird_folder_need_no_suffixes(store, tmp_path):
    folder = tmp_path / "mail"
    (folder / "cur").mkdir(parents=True)
    (folder / "cur" / "1700000000.M1.host").write_text("Subject: One\n\nHello")
    (folder / "Inbox").write_text("From - Mon Mar  1 09:00:00 2027\nSubject: Two\n\nHello")
    (folder / ".DS_Store").write_bytes(b"\0\1")
    report = import_mail(store, sources_at([folder]), "mine")
    assert (report.added, report.skipped) == (2, {})


def test_an_unknown_label_is_left_out_with_a_warning(imported, store):
    report = imported("a.csv", "text,category,priority\nHello,biling,High\nBye,N/A,\n")
    assert "'biling'" in str(*report.warnings.values())
    assert [(e.get("category"), e.get("priority")) for e in exported(store)] == [
        (None, "high"),
        (None, None),
    ]


def test_a_subject_with_no_text_is_kept_with_a_warning(imported):
    report = imported("a.csv", "subject,text\nCall me,\n")
    assert (report.added, list(report.warnings)) == (1, ["It has a subject but no text."])


@pytest.mark.parametrize(
    "sender",
    [
        "Doe, Jane <jane@example.com>",
        '"Doe, Jane" <jane@example.com>',
        "Doe, Jane [mailto:jane@example.com]",
    ],
)
def test_a_sender_keeps_its_address(imported, store, sender):
    imported("a.csv", delimited([["from", "text"], [sender, "Hello"]]))
    assert [(e["sender"], e["sender_name"]) for e in exported(store)] == [
        ("jane@example.com", "Doe, Jane")
    ]


def test_a_legend_and_a_hidden_sheet_are_not_mail(imported, store):
    legend = [["Category", "Description"], ["spam", "Unwanted mail"]]
    report = imported("a.xlsx", workbook(Legend=legend, Mail=ROWS[:2], Hidden=[ROWS[0], ROWS[2]]))
    assert (report.added, report.skipped_count) == (1, 2)
    assert "sheet Legend" in reasons(report)


def test_a_short_row_is_kept_with_a_warning(imported):
    report = imported("a.csv", "text,sender,category\nHello,support\n")
    assert (report.added, "fewer cells" in str(*report.warnings)) == (1, True)


def test_importing_again_adds_missing_gold_and_overwrites_none(imported, store):
    imported("a.csv", "id,text\n1,Hello\n")
    assert imported("a.csv", "id,text,category\n1,Hello,sales\n").updated == 1
    assert "other labels" in reasons(imported("a.csv", "id,text,category\n1,Hello,spam\n"))
    assert imported("a.csv", "id,text\n1,Hello\n").present == 1
    assert [email["category"] for email in exported(store)] == ["sales"]


def test_only_emails_with_gold_for_the_task_count(imported):
    imported("a.csv", "id,text,category\n1,Help,support\n2,Hello,\n")
    env = envcore.make("email")
    for task_id, score in ((1, 0.95), (3, None)):
        env.reset(task_id=task_id, collection="mine", email_id="1")
        env.step(ANSWER)
        last = env.step(ANSWER)
        assert (last.done, last.info["graded"], last.info["score"]) == (True, False, score)


def test_a_large_import_keeps_its_order_and_reports_progress(store):
    shares, texts = [], [f"Message {number}" for number in range(1200)]
    source = Source.of_bytes("a.csv", "\n".join(["text", *texts]).encode())
    import_mail(store, [source], "mine", progress=shares.append)
    assert [email["email_text"] for email in exported(store)] == texts
    assert shares == sorted(shares)
    assert shares[-1] > 0.98


@given(
    name=st.sampled_from(sorted(SAME_MAIL)),
    place=st.floats(0, 1),
    noise=st.binary(max_size=4),
    cut=st.booleans(),
)
def test_a_damaged_file_never_crashes_the_reader(name, place, noise, cut):
    content = SAME_MAIL[name] if isinstance(SAME_MAIL[name], bytes) else SAME_MAIL[name].encode()
    at = int(place * len(content))
    damaged = content[:at] + noise + (b"" if cut else content[at + 1 :])
    preview = preview_mail([Source.of_bytes(name, damaged)], ReadOptions())
    assert preview.emails or preview.report.skipped
