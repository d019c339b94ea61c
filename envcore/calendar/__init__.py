"""Calendar scenarios. The tools mean what Google Calendar API v3 means."""

from envcore.calendar.scheduling import Scheduling

environment = Scheduling()
