"""A small help desk with labels of its own. Its tickets are made from templates."""

import csv
import io
import json

from envcore.envs.email.files.collection import export_mail, import_mail
from envcore.envs.email.files.reader import ReadOptions
from envcore.formats.inputs.sources import Source

THINGS = (
    "card", "parcel", "invoice", "password", "printer", "voucher", "router", "refund",
    "address", "battery", "licence", "keyboard", "contract", "warranty", "screen",
)  # fmt: skip
INTENTS = tuple(f"{thing}_problem" for thing in THINGS)
URGENCIES = {"Low": "whenever", "Medium": "soon", "High": "immediately"}
LABEL_FILE = f"""
guidelines: Judge by what the customer needs.
fields:
  intent:
    weight: 3
    values: [{", ".join(INTENTS)}]
  urgency:
    ordered: true
    values:
      Low: It can wait.
      Medium: This week.
      High:
        description: Today.
        examples: [The shop is on fire]
"""
COLUMNS = {"intent": "Type", "urgency": "How Urgent"}


def gold_of(text):
    return {
        "intent": next(f"{thing}_problem" for thing in THINGS if thing in text),
        "urgency": next(value for value, word in URGENCIES.items() if word in text),
    }


def rows(numbers):
    yield ("id", "text", *COLUMNS.values())
    for n in numbers:
        when = list(URGENCIES.values())[n // len(THINGS) % 3]
        text = f"Please look at my {THINGS[n % len(THINGS)]} {when}, case {n}."
        yield (f"t{n}", text, *gold_of(text).values())


def as_csv(table):
    text = io.StringIO()
    csv.writer(text).writerows(table)
    return text.getvalue()


def source(text, name="tickets.csv"):
    return Source.of_bytes(name, text.encode())


def import_csv(store, text, labels=None, split=None, label_file=None, name="desk"):
    options = ReadOptions(labels=labels or {}, split=split)
    label_file = label_file and source(label_file, "labels.yaml")
    return import_mail(store, [source(text)], name, options, label_file=label_file)


def help_desk(store, name="desk", train=90, test=10):
    import_csv(store, as_csv(rows(range(train))), COLUMNS, label_file=LABEL_FILE, name=name)
    import_csv(store, as_csv(rows(range(train, train + test))), split="test", name=name)


def exported(store, name="desk"):
    return list(map(json.loads, export_mail(store, name)))
