"""What a person does in the office's view to make a tool call, with no JSON."""

from datetime import datetime

from playwright.sync_api import expect

from tests.browser.actions import button, expect_step, pick, settle
from tests.browser.test_calendar import drag_out, fill
from tests.browser.test_calendar_forms import type_date


class Hands:
    def __init__(self, page, service, episode_id):
        self.page, self.service, self.episode_id = page, service, episode_id
        self.brief = service.episode(episode_id).scenario.brief
        page.goto(f"/play?episode={episode_id}")
        expect(self.button("Finish")).to_be_in_viewport()

    @property
    def count(self):
        return len(self.service.episode(self.episode_id).steps)

    @property
    def world(self):
        return self.service.episode(self.episode_id).world_after(self.count)

    def button(self, label):
        return self.page.locator(".st-key-office .stButton").get_by_role("button", name=label).last

    def do(self, call):
        getattr(self, call["tool_name"])(**call["arguments"])

    def step(self, control):
        """Click it, or call it, and see the step shown."""
        count = self.count
        control() if callable(control) else control.click()
        expect_step(self.page, count + 1)
        expect(self.page.get_by_role("dialog")).to_be_hidden()
        settle(self.page)

    def show(self, app):
        if f"app={app}" not in self.page.url:
            self.page.get_by_role("radio", name=app).click()
            settle(self.page)

    def panel(self, opener):
        opener.click()
        panel = self.page.get_by_role("dialog")
        expect(panel.locator(".st-key-send")).to_be_visible()
        settle(self.page)
        return panel

    def name(self, address):
        return (self.world["users"].get(address) or self.world["contacts"][address])["name"]

    def search(self, app, query):
        self.show(app)
        box = self.page.get_by_role("textbox", name=f"Search {app.lower()}")
        box.fill(query)
        self.step(lambda: box.press("Enter"))

    def open(self, app, key, query):
        self.show(app)
        row = self.page.locator(f'.pt-office-list [data-open="{key}"]')
        if not row.count():
            self.search(app, query)
        self.step(row)

    def open_mail(self, key):
        self.open("Mail", key, " ".join(self.world["mail"][key]["body"].split()[-12:]))

    def wait(self, minutes):
        self.step(self.page.get_by_role("button", name="Wait", exact=True))

    def ask(self, question):
        self.show("Chat")
        box = self.page.get_by_placeholder("Ask the requester")
        box.fill(question)
        self.step(lambda: box.press("Enter"))

    def send(self, panel, to, cc, body):
        for label, people in (("To", to), ("Copy to", cc)):
            for address in people:
                pick(panel, label, self.name(address), exact=True)
        if body:
            fill(panel, "Message", body)
        self.step(button(panel, "Send"))

    def send_mail(self, to, subject, body, cc=()):
        self.show("Mail")
        panel = self.panel(self.button("Compose"))
        fill(panel, "Subject", subject)
        self.send(panel, to, cc, body)

    def reply(self, messageId, body, cc=()):
        self.open_mail(messageId)
        self.send(self.panel(self.button("Reply")), (), cc, body)

    def forward(self, messageId, to):
        self.open_mail(messageId)
        self.send(self.panel(self.button("Forward")), to, (), "")

    def issue_refund(self, orderId, amount, reason):
        self.open("Records", orderId, orderId)
        panel = self.panel(self.button("Refund"))
        fill(panel, "Amount in dollars", str(amount))
        fill(panel, "Reason", reason)
        self.step(button(panel, "Issue refund"))

    def create_ticket(self, queue, about, subject, priority=None):
        self.show("Records")
        panel = self.panel(button(self.page, "New ticket"))
        pick(panel, "Queue", queue)
        pick(panel, "About", self.world["mail"].get(about, {}).get("subject", about))
        fill(panel, "Subject", subject)
        if priority:
            pick(panel, "Priority", priority)
        self.step(button(panel, "Create ticket"))

    def update_ticket(self, id, **changes):
        self.open("Records", id, id)
        panel = self.panel(self.button("Update"))
        for field, value in changes.items():
            pick(panel, field.capitalize(), self.name(value) if field == "assignee" else value)
        self.step(button(panel, "Save"))

    def turn_to(self, day):
        self.show("Calendar")
        expect(self.page.locator(".pt-day")).to_have_count(7)
        if not self.page.locator(f'[data-day="{day}"]').count():
            is_later = day > self.page.locator(".pt-day").first.get_attribute("data-day")
            button(self.page, "›" if is_later else "‹").first.click()
            settle(self.page)

    def open_event(self, calendar, key):
        stamp = key.partition("_")[2]
        day = (
            f"{stamp[:4]}-{stamp[4:6]}-{stamp[6:8]}"
            if stamp
            else self.world["events"][key]["start"]["dateTime"][:10]
        )
        self.turn_to(day)
        event = self.page.locator(f'[data-event="{key}"]')
        if not event.count():
            pick(self.page, "Also show", self.name(calendar))
        return self.panel(event.first)

    def invite(self, panel, attendees):
        if button(panel, "Clear all").count():
            button(panel, "Clear all").click()
            settle(self.page)
        for guest in attendees:
            pick(panel, "People and rooms", self.name(guest["email"]))

    def create_event(self, calendarId, summary, start, end, attendees=()):
        opens, closes = (datetime.fromisoformat(edge["dateTime"]) for edge in (start, end))
        self.turn_to(opens.date().isoformat())
        minutes = int((closes - opens).total_seconds() // 60)
        panel = drag_out(
            self.page, int(opens.timestamp()), min(minutes, 60), self.brief["timeZone"]
        )
        fill(panel, "Title", summary)
        if minutes > 60:
            fill(panel, "Minutes", str(minutes))
        self.invite(panel, attendees)
        self.step(button(panel, "Create event"))

    def patch_event(self, calendarId, eventId, start=None, end=None, attendees=()):
        panel = self.open_event(calendarId, eventId)
        if attendees and (reply := attendees[0].get("responseStatus")):
            self.step(button(panel, "Accept" if reply == "accepted" else "Decline"))
            return
        if start:
            when = start["dateTime"]
            for part, digits in (("day", "1"), ("month", when[5:7]), ("day", when[8:10])):
                type_date(panel, "Date", part, digits)
            for part, digits in (("hour", when[11:13]), ("minute", when[14:16])):
                type_date(panel, "Starts", part, digits)
        if attendees:
            self.invite(panel, attendees)
        self.step(button(panel, "Save"))

    def delete_event(self, calendarId, eventId):
        self.step(button(self.open_event(calendarId, eventId), "Delete"))

    def finish(self, outcome, notDone=(), **unsaid):
        panel, world = self.panel(self.button("Finish")), self.world
        pick(panel, "Outcome", outcome)
        for key in notDone:
            event, mail = (world[table].get(key, {}) for table in ("events", "mail"))
            pick(panel, "What was left undone", event.get("summary") or mail.get("subject") or key)
        button(panel, "Finish").click()
        expect(button(self.page, "Replay it")).to_be_visible()
