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


def test_a_key_without_a_space_in_brackets_gets_advice():
    with pytest.raises(InvalidInputError, match="a space after a key's colon"):
        Document("solution: [wait:]")
