import pytest

from tests.calendar.sandbox import Player


@pytest.fixture
def alice():
    return Player()
