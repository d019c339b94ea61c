"""The office's tools: some of the calendar's, and mail, documents and records beside them."""

from envcore.envs.calendar.tools import directory, event_reads, event_writes, free_busy
from envcore.envs.calendar.tools.base import Tool
from envcore.envs.office.tools import documents, events, mail, records, session

_CALENDAR: tuple[type[Tool], ...] = (
    directory.SearchDirectory,
    events.ListEvents,
    event_reads.GetEvent,
    free_busy.QueryFree,
    free_busy.QueryFreeBusy,
    event_writes.CreateEvent,
    event_writes.PatchEvent,
    event_writes.DeleteEvent,
)
_OWN: tuple[type[Tool], ...] = (
    mail.SearchMail,
    mail.ReadThread,
    mail.SendMail,
    mail.Reply,
    mail.Forward,
    mail.Archive,
    documents.SearchDocuments,
    documents.ReadDocument,
    records.SearchRecords,
    records.GetRecord,
    records.IssueRefund,
    records.CreateTicket,
    records.UpdateTicket,
    session.Ask,
    session.Wait,
    session.Finish,
)

CALENDAR_TOOLS = {tool.tool_name: tool for tool in _CALENDAR}
TOOLS = {tool.tool_name: tool for tool in (*_CALENDAR, *_OWN)}
