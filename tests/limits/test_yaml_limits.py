"""The limits on label files and task files."""

import json

import pytest

from checks.limit_cases.writing import task
from envcore.core import yaml_text
from envcore.core.errors import InvalidInputError, TooLargeError
from envcore.core.yaml_text import Document
from envcore.formats.task_files import read_task


def test_keys_and_values(monkeypatch):
    monkeypatch.setattr(yaml_text, "MAX_VALUES", 5)
    assert Document("a: [b, c]").value == {"a": ["b", "c"]}
    with pytest.raises(TooLargeError, match="5 keys and values"):
        Document("a: [b, c, d]")


@pytest.mark.parametrize("depth", [33, 5000])
def test_nesting(depth):
    assert json.dumps(Document("[" * 32 + "a" + "]" * 32).value).count("[") == 32
    with pytest.raises(TooLargeError, match="32 levels"):
        Document("[" * depth + "a" + "]" * depth)


def test_the_calls_of_a_solution():
    with pytest.raises(InvalidInputError, match="1,000 calls"):
        read_task(task(calls=1000), "long")


def test_a_task_saved_as_json_keeps_its_emoji():
    request = "Book the \U0001f319, not \\ud83c\\udf19."
    text = json.dumps(json.loads(task()) | {"request": request})
    assert read_task(text, "moon").request == request
    assert Document(text.encode()).value["request"] == request


@pytest.mark.parametrize(
    ("text", "advice"), [("a: [b:]", "a space after"), ("a:\n\tb", "not tabs")]
)
def test_a_slip_gets_advice(text, advice):
    with pytest.raises(InvalidInputError, match=advice):
        Document(text)
