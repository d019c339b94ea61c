"""What the deck shows for an item: to an annotator the email alone, to a lead every label too."""

from collections.abc import Sequence

from markupsafe import Markup

from envcore.annotation.notes import change_in_words, in_words
from envcore.annotation.projects import choices, item_labelling, label_set_of, noun
from envcore.annotation.queue import Queue
from envcore.annotation.settling import changes_since_decided, settled_so_far, unanimous
from envcore.annotation.submissions import PICK, Role
from envcore.annotation.unchecked import UNCHECKED
from envcore.core.data import Json, content_hash
from envcore.core.episode import Episode
from envcore.core.labels.label_set import spoken
from envcore.runtime.service import EpisodeService
from envcore.store.annotation import label_log
from envcore.store.annotation.items import Entry, ProjectItem
from envcore.store.annotation.projects import Project
from envcore.store.store import Store
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content, chip, link, table, tag
from envcore.ui.views import view_of
from envcore.ui.views.items import item_view
from envcore.ui.views.label_rows import extra_height, label_rows

_PICK_KEYS = "1234567890QWEASDFZXC"


def layout(project: Project) -> Json:
    rows = label_rows(label_set_of(project), project.settings.fields)
    room = extra_height(rows, len(item_labelling().built_in_labels.fields))
    return {"rows": rows, "room": room, "layoutVersion": layout_version(project)}


def layout_version(project: Project) -> str:
    return content_hash([project.settings.fields, label_set_of(project).choices])[:16]


def cards(
    service: EpisodeService, queue: Queue, keys: Sequence[str], role: Role
) -> dict[str, Json]:
    project = queue.project
    if not keys:
        return {}
    if project.kind != "mail":
        return {
            key: _to_pick_from(service, project, item) for key, item in queue.items(keys).items()
        }
    emails = service.store.collections.get(project.env, project.name).some(keys)
    found = {key: item_view().card(email.content) for key, email in emails.items()}
    for key, item in (queue.items(keys) if role == "settle" else {}).items():
        aside = _side_by_side(project, item)
        found[key] |= {"given": settled_so_far(item), "aside": aside, "edition": item.edition}
    return found


def progress_line(store: Store, project: Project, who: str, role: Role) -> Json:
    with label_log.reading(store.database, project) as items:
        states, mine = items.states(), items.tallies().get(who)
    if role == "settle":
        left = states.get("disputed", 0)
        done = states.get("decided", 0) + states.get("left_out", 0)
        return {
            "text": f"{left:,} to settle · {done:,} decided",
            "share": done / (done + left or 1),
            "ending": "No disagreement is waiting. Publish under Gold.",
            "skipped": 0,
        }
    left, total = states.get("open", 0), sum(states.values()) - states.get("known", 0)
    ending = "Every item has its labels. Thank you."
    if not project.settings.is_open:
        ending = "This project's queue is closed."
    elif left:
        ending = (
            f"Nothing is left for you. {words.counted(left, noun(project))} still open to others."
        )
    return {
        "text": f"{mine.labelled if mine else 0:,} by you · {total - left:,} of {total:,} complete",
        "share": (total - left) / (total or 1),
        "ending": ending,
        "skipped": mine.skipped if mine else 0,
    }


def _side_by_side(project: Project, item: ProjectItem) -> Markup:
    labels = item.labels
    agreed = unanimous(list(labels.values()))
    rows = [
        (
            words.field_title(field),
            *(
                tag("span.quiet" if field in agreed else "b.toned.warn", spoken(value or "–"))
                for value in (label.answers.get(field) for label in labels.values())
            ),
        )
        for field in choices(project)
        if any(field in label.answers for label in labels.values())
    ]
    notes = (
        tag("div", tag("b", name), " ", note)
        for name, label in labels.items()
        if (note := _notes(label))
    )
    return tag("div.stack", _why_back(project, item), table(("", *labels), rows), notes)


def _why_back(project: Project, item: ProjectItem) -> Markup | None:
    if item.state != "disputed" or (decision := item.decision) is None:
        return None
    decided = in_words(project, decision) if decision.answers else "to leave it out"
    changes = (
        tag("div", tag("b", change.annotator), f" {change_in_words(project, change)}.")
        for change in changes_since_decided(item)
    )
    title = tag("b", "Changed since it was settled. ")
    return tag("div.notice.warn", title, f"{decision.annotator} had decided {decided}.", changes)


def _notes(label: Entry) -> list[Content]:
    flags = (
        (label.ambiguous, chip("flagged", "warn")),
        (label.given_by == "model", chip("a model")),
        (label.answers.get("correction") == UNCHECKED, chip(UNCHECKED, "warn")),
        (label.suggestion, chip("saw a suggestion")),
        (label.note, tag("q", label.note)),
    )
    return [(content, " ") for holds, content in flags if holds]


def _to_pick_from(service: EpisodeService, project: Project, item: ProjectItem) -> Json:
    view, subject = view_of(project.env), item.subject or {}
    about: Content
    episode = None
    if project.kind == "steps":
        episode = service.view(subject["episode_id"])
        step = episode.steps[subject["step"]]
        title = f"Step {step.index + 1} by {episode.actor(step)}"
        there = link("Open it in Replay", "replay", episode=episode.id, step=step.index + 1)
        world = view.frame(episode, step.index + 1, view.first_options(episode))
        did = tag("div", view.proposal(episode, step.action))
        about = did, view.feedback(episode, step), tag("div", there), world
    else:
        title = f"{words.task_title(project.env, subject['task_id'])}, seed {subject['seed']}"
        solved_first = sorted(item.labels.values(), key=lambda label: label.ambiguous)
        about = [
            (tag("span.label", f"Played by {label.annotator}"), view.summary(service.view(played)))
            for label in solved_first
            if (played := label.episode_id)
        ]
    options = [
        {"value": name, "label": name, "key": key}
        for name, key in zip(item.labels, _PICK_KEYS, strict=False)
    ]
    said = (as_said(project, episode, name, label) for name, label in item.labels.items())
    return {
        "title": title,
        "markup": tag("div.stack", tag("div.subject", title), about),
        "aside": tag("div.stack", _why_back(project, item), said),
        "edition": item.edition,
        "rows": [{"field": PICK, "title": "Gold is", "options": options}],
    }


def as_said(project: Project, episode: Episode | None, name: str, label: Entry) -> Markup:
    action = label.answers.get("action")
    instead = view_of(project.env).proposal(episode, action) if episode and action else None
    return tag(
        "div.notice.neutral",
        tag("div", tag("b", name), f": {in_words(project, label)} ", _notes(label)),
        tag("div", "Instead: ", instead) if instead else None,
        link("Replay their episode", "replay", episode=label.episode_id)
        if label.episode_id
        else None,
    )
