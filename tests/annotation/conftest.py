import pytest

from envcore.annotation.queue import Queue
from tests.annotation.mail import mail_project


@pytest.fixture
def queue(store):
    """Six unlabelled emails, each for two people."""
    return Queue(store, mail_project(store, 6))
