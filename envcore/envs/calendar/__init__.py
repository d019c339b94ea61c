"""Calendar scenarios. The tools mean what Google Calendar API v3 means."""

from envcore.envs.calendar.environment import Scheduling

ENVIRONMENT = Scheduling()
