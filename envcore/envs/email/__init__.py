"""Email triage."""

from envcore.envs.email.environment import EmailTriage

ENVIRONMENT = EmailTriage()
