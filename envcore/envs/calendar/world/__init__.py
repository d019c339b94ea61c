"""Calendars, events and times: the records, and what they mean."""
