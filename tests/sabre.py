"""A real sabre/dav, the library behind Nextcloud's and Baikal's calendars."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.radicale import PASSWORDS
from tests.servers import Server

# Debian's images may leave out the documentation, which is where the package keeps its schema.
TABLES = {
    "principals": "uri, email, displayname, vcardurl",
    "groupmembers": "principal_id INTEGER, member_id INTEGER",
    "calendars": "principaluri, uri, displayname, description, components, timezone, "
    "transparent, calendarcolor, calendarorder, ctag INTEGER",
    "calendarobjects": "calendarid INTEGER, uri, calendardata, componenttype, etag, size, "
    "lastmodified INTEGER, firstoccurence INTEGER, lastoccurence INTEGER",
}
READERS = "principals/colleagues/calendar-proxy-read"


def require_sabre():
    if not (shutil.which("php") and Path("/usr/share/php/Sabre/CalDAV").is_dir()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("sabre/dav is not installed.")


class Sabre(Server):
    def __init__(self, folder):
        super().__init__(folder)
        script = Path(__file__).with_suffix(".php")
        self.command = ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{self.port}", script]
        for table, columns in TABLES.items():
            self.sql(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {columns})")
        for uri in (*(f"principals/{name}" for name in PASSWORDS), READERS):
            self.sql("INSERT INTO principals (uri) VALUES (?)", uri)

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.folder / "sabre.db")) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            return database.execute(statement, values).fetchall()

    def empty(self):
        self.sql("DELETE FROM calendars")
        self.sql("DELETE FROM calendarobjects")
        self.allow()

    def allow(self, *, reading=True, free_busy=True, most_calendars=1000, refusal=None):
        """`reading` and `free_busy` are what `acting` may do with the colleagues' calendars."""
        rules = {"free_busy": free_busy, "most_calendars": most_calendars, "refusal": refusal}
        (self.folder / "rules.json").write_text(json.dumps({"passwords": PASSWORDS, **rules}))
        self.sql("DELETE FROM groupmembers")
        if reading:
            self.sql(
                "INSERT INTO groupmembers (principal_id, member_id) SELECT a.id, b.id "
                "FROM principals a, principals b WHERE a.uri = ? AND b.uri = 'principals/acting'",
                READERS,
            )

    def request(self, user, method, path, **options):
        with self.client(auth=(user, PASSWORDS[user])) as http:
            return http.request(method, path, **options)

    def calendars(self):
        found = self.sql("SELECT substr(principaluri, 12), uri FROM calendars")
        return sorted(f"/calendars/{user}/{name}/" for user, name in found)

    def events(self):
        """The text of each by its path, without the entries that say who holds a calendar."""
        found = self.sql(
            "SELECT substr(principaluri, 12), c.uri, o.uri, calendardata FROM calendarobjects o "
            "JOIN calendars c ON c.id = calendarid WHERE o.uri != 'playthrough-claim.ics'"
        )
        return {
            f"/calendars/{user}/{calendar}/{name}": text for user, calendar, name, text in found
        }
