"""Tools for a calendar's access rules."""

from typing import Annotated, Literal

from pydantic import Field

from envcore.core.data import Frozen, Json, quoted
from envcore.envs.calendar.failures import denied, invalid, not_found
from envcore.envs.calendar.tools.base import Call, Tool, patched
from envcore.envs.calendar.tools.fields import CalendarId, Line
from envcore.envs.calendar.world.access import Role, at_least
from envcore.envs.calendar.world.resources import rule_resource

RuleId = Annotated[Line, Field(description="Such as user:bob@example.com")]

_WRITE = ("calendar.acls",)
_READ = ("calendar.acls.readonly", *_WRITE)


class Scope(Frozen):
    type: Literal["user", "group", "domain", "default"]
    value: Line | None = Field(
        None, description="An address or domain; none for default (everyone)"
    )

    def rule_id(self) -> str:
        value = (self.value or "").strip().lower()
        if self.type == "default":
            if value:
                raise invalid("The default scope is everyone, and takes no value.")
            return "default"
        if "." not in value or " " in value or ("@" in value) == (self.type == "domain"):
            wanted = "a domain" if self.type == "domain" else "an email address"
            raise invalid(f"scope.value must be {wanted}, not {quoted(self.value)}.")
        return f"{self.type}:{value}"


def _existing(calendar: Json, named: str) -> str:
    if (rule_id := named.strip().lower()) not in calendar["acl"]:
        raise not_found(f"There is no rule {quoted(named)}.", "list_acl_rules gives the ids.")
    return rule_id


def _set_role(call: Call, calendar: Json, rule_id: str, role: Role | None) -> None:
    if role != calendar["acl"].get(rule_id) and rule_id in (
        f"user:{call.me}",
        f"user:{calendar['id']}",
    ):
        message = "You cannot change your own access, or that of a primary calendar's owner."
        raise denied("cannotChangeOwnAcl", message, "Leave that rule as it is.")
    if rule_id == "default" and role and not at_least("reader", role):
        raise invalid("Everyone can be given at most reader.")
    acl = patched(calendar["acl"], {rule_id: role})
    call.world.put("calendars", calendar["id"], {**calendar, "acl": acl})


class ListAclRules(Tool):
    """Who has which role on a calendar. Needs writer."""

    tool_name = "list_acl_rules"
    accepts = _READ
    calendarId: CalendarId
    maxResults: int = Field(100, ge=1, le=250)
    pageToken: Line | None = None

    def run(self, call: Call) -> Json:
        acl = call.calendar(self.calendarId, "writer")["acl"]
        page, more = self.page_of(
            sorted(acl.items()), lambda rule: rule[0], self.maxResults, self.pageToken
        )
        return {"kind": "calendar#acl", "items": [rule_resource(*rule) for rule in page], **more}


class GetAclRule(Tool):
    """One access rule. Needs writer."""

    tool_name = "get_acl_rule"
    accepts = _READ
    calendarId: CalendarId
    ruleId: RuleId

    def run(self, call: Call) -> Json:
        calendar = call.calendar(self.calendarId, "writer")
        rule_id = _existing(calendar, self.ruleId)
        return rule_resource(rule_id, calendar["acl"][rule_id])


class _Grant(Tool):
    accepts = _WRITE
    calendarId: CalendarId
    sendNotifications: bool = True

    def _grant(self, call: Call, calendar: Json, rule_id: str, role: Role) -> Json:
        _set_role(call, calendar, rule_id, role)
        if self.sendNotifications and "@" in rule_id:
            call.notify([rule_id.partition(":")[2]], calendar["id"])
        return rule_resource(rule_id, role)


class InsertAclRule(_Grant):
    """Share a calendar that you own. freeBusyReader sees busy times; reader sees events but for
    private details; writerWithoutPrivateAccess also edits; writer also sees private details; owner
    also shares."""

    tool_name = "insert_acl_rule"
    scope: Scope
    role: Role

    def run(self, call: Call) -> Json:
        calendar = call.calendar(self.calendarId, "owner")
        return self._grant(call, calendar, self.scope.rule_id(), self.role)


class PatchAclRule(_Grant):
    """Change the role in a rule of a calendar that you own."""

    tool_name = "patch_acl_rule"
    ruleId: RuleId
    scope: Scope | None = None
    role: Role | None = None

    def run(self, call: Call) -> Json:
        calendar = call.calendar(self.calendarId, "owner")
        rule_id = _existing(calendar, self.ruleId)
        if self.scope and self.scope.rule_id() != rule_id:
            raise invalid("A rule's scope cannot change.", "Delete it and insert another.")
        return self._grant(call, calendar, rule_id, self.role or calendar["acl"][rule_id])


class UpdateAclRule(PatchAclRule):
    """As patch_acl_rule, with the rule's scope repeated."""

    tool_name = "update_acl_rule"
    scope: Scope


class DeleteAclRule(Tool):
    """Remove a rule from a calendar that you own."""

    tool_name = "delete_acl_rule"
    accepts = _WRITE
    calendarId: CalendarId
    ruleId: RuleId

    def run(self, call: Call) -> None:
        calendar = call.calendar(self.calendarId, "owner")
        _set_role(call, calendar, _existing(calendar, self.ruleId), None)
