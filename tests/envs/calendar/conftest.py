import pytest

from tests.envs.calendar.sandbox import Player


@pytest.fixture
def alice():
    return Player()
