"""The calendar on a real CalDAV server. Its libraries load only for such an episode."""
