"""Email triage."""

from envcore.inbox.triage import EmailTriage

environment = EmailTriage()
