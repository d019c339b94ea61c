"""Files, plug-ins and servers of any size. Files go into the current folder."""

import gzip
import io
import json
import zipfile
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from tests.logs import assistant, user
from tests.plugins import install
from tests.servers import ServerInAThread

MEGABYTE = 2**20

_GAME = """
from pydantic import create_model
from envcore import Action, Finding, Game

class Big(Game):
    "A game of any size."
    actions = [create_model(f"Move{{n}}", __base__=Action, to=(int, 0)) for n in range({actions})]
    prices = {{"moved": 0}}
    step_limit = {steps}

    def generate(self):
        self.visible["board"] = {board}

    def step(self, action):
        yield Finding(kind="moved", reason="It moved.")
        {step}

    def solution(self):
        while True:
            yield self.actions[0]()
"""


def written(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def gzipped(name, start, repeated, megabytes, end=""):
    """Packed once and repeated, which takes no time."""
    block = gzip.compress((repeated * (MEGABYTE // len(repeated))).encode())
    return written(
        name, gzip.compress(start.encode()) + block * megabytes + gzip.compress(end.encode())
    )


def zipped(members):
    """Each member is its name and its content."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zip:
        for name, content in members:
            zip.writestr(name, content)
    return packed.getvalue()


def message(number, body="Where is my order?", kind="text/plain"):
    return f"From: a@example.com\nSubject: Order {number}\nContent-Type: {kind}\n\n{body}\n"


def xlsx(rows, strings=()):
    """`rows` is the XML of a sheet's rows."""
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationships><Relationship Id="r" Type="{}/{}" Target="{}"/></Relationships>'
    sheets = '<sheets><sheet name="mail" sheetId="1" r:id="r"/></sheets>'
    shared = "".join(f"<si><t>{text}</t></si>" for text in strings)
    parts = {
        "_rels/.rels": link.format(links, "officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{links}">{sheets}</workbook>',
        "xl/_rels/workbook.xml.rels": link.format(links, "worksheet", "worksheets/1.xml"),
        "xl/worksheets/1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst>{shared}</sst>",
    }
    return zipped(parts.items())


def ods(text, rows, columns):
    """One cell, which says how often it is repeated."""
    cell = (
        f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">'
        f"<text:p>{text}</text:p></table:table-cell>"
    )
    row = f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'
    table = f'<table:table table:name="mail">{row}</table:table>'
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f"<office:document-content>{table}</office:document-content>",
    }
    return zipped(parts.items())


def ics(*events):
    """Each event is its lines, beside its id and start."""
    blocks = (
        f"BEGIN:VEVENT\nUID:e{number}\nDTSTART:20270302T090000Z\n{lines}\nEND:VEVENT\n"
        for number, lines in enumerate(events)
    )
    return f"BEGIN:VCALENDAR\n{''.join(blocks)}END:VCALENDAR\n"


def label_set(values, fields=1):
    listed = "".join(
        f"      value {n}: The customer asks about thing {n}.\n" for n in range(values)
    )
    return "fields:\n" + "".join(f"  field{n}:\n    values:\n{listed}" for n in range(fields))


def task(events=0, calendars=0, calls=0, rule=None):
    """A calendar task, as JSON, whose solution makes `calls` reads and says that it cannot."""
    hour = {"start": "2027-03-02T09:00", "end": "2027-03-02T10:00"}
    hour |= {"recurrence": [f"RRULE:{rule}"]} if rule else {}
    world = {
        "user": "mia@example.com",
        "now": "2027-03-01T09:00",
        "people": [{"email": "mia@example.com", "name": "Mia Moss"}],
        "calendars": [
            {"id": f"c{n}", "summary": "Team", "timeZone": "UTC", "acl": {}}
            for n in range(calendars)
        ],
        "events": [{"id": f"e{n}", "summary": "Meeting", **hour} for n in range(events)],
    }
    solution = [*["list_calendars"] * calls, {"finish": {"outcome": "cannot"}}]
    about = {"env": "calendar", "request": "Book the moon.", "step_limit": 1000}
    checks = {"checks": {"outcome": "cannot"}}
    return json.dumps(about | checks | {"solution": solution, "world": world}, indent=1)


def chat(turns):
    return {"messages": [user("And then?"), assistant("It goes on.")] * turns}


def span(number, **attributes):
    tool = {"operation.name": "execute_tool", "tool.name": "find", "tool.call.id": f"c{number}"}
    values = {f"gen_ai.{name}": value for name, value in (tool | attributes).items()}
    return json.dumps({"trace_id": "one", "name": "find", "attributes": values}) + "\n"


def game(board="0", step="pass", steps=5, actions=1):
    """Installs a plug-in, and gives the command that plays it."""
    source = _GAME.format(board=board, step=step, steps=steps, actions=actions)
    install(Path.cwd(), "big", source, "Big")
    return ["eval", "--env", "big", "--agent", "oracle", "--episodes", "1"]


def http_server(observation="", schema=None):
    """With only /schema, /reset and /step, to be entered."""
    described = json.dumps({"action": schema or {"type": "object"}}).encode()
    reply = json.dumps({"observation": {"board": observation}, "reward": 0}).encode()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status = {"/schema": 200, "/step": 405}.get(self.path, 404)
            self.answer(status, described if status == 200 else b"{}")

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.answer(200, reply)

        def answer(self, status, body):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    server = ServerInAThread(Handler)
    # A client hangs up on a reply that is too long.
    server.handle_error = lambda *arguments: None
    return server
