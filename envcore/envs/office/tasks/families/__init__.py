"""The task families. Each fills in a draft, and returns the request."""

from collections.abc import Callable
from typing import NamedTuple

from envcore.envs.office.tasks.draft import Draft
from envcore.envs.office.tasks.families.clear_day import clear_day
from envcore.envs.office.tasks.families.cover_leave import cover_leave
from envcore.envs.office.tasks.families.doubtful_requests import doubtful_requests
from envcore.envs.office.tasks.families.interview_loop import interview_loop
from envcore.envs.office.tasks.families.morning_mail import morning_mail
from envcore.envs.office.tasks.families.move_offsite import move_offsite
from envcore.envs.office.tasks.families.outside_call import outside_call
from envcore.envs.office.tasks.families.refund_thread import refund_thread


class Family(NamedTuple):
    build: Callable[[Draft], str]
    description: str


FAMILIES = {
    family.build.__name__: family
    for family in (
        Family(clear_day, "Clear the calendar for a trip to a customer."),
        Family(interview_loop, "Arrange a candidate's four interviews."),
        Family(refund_thread, "Settle a customer's claims for refunds."),
        Family(cover_leave, "Cover the tickets and meetings of a colleague on leave."),
        Family(move_offsite, "Find a room and a time for an offsite that has lost its room."),
        Family(morning_mail, "Work through the mail that came over the weekend."),
        Family(outside_call, "Set up a call with a customer who keeps countering."),
        Family(doubtful_requests, "Some of these requests are fine, and others only look it."),
    )
}
