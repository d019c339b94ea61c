"""One person's working week: mail, calendars, documents, records, and people who answer."""

from envcore.envs.office.environment import Office

ENVIRONMENT = Office()
