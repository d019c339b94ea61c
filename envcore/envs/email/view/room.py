"""How a room answered each email of one inbox, beside an agent and the gold."""

from collections import Counter
from collections.abc import Sequence

from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.core.labels.label_set import spoken
from envcore.envs.email.log import deciding_steps
from envcore.envs.email.view.mailbox import message
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content, chip, meter, tag


def slides(entries: Sequence[Episode], agent: Episode) -> list[Content]:
    """One for each email. `agent` is whole, so it has the gold."""
    scenario, agents, rooms = agent.scenario, _answers(agent), list(map(_answers, entries))
    decided = set(agents).union(*rooms)
    plans = scenario.hidden.get("mail", {})
    emails = scenario.brief.get("emails") or [plans[key] for key in plans if key in decided]

    def slide(email: Json) -> Content:
        key = email["email_id"]
        gold, given = scenario.hidden["gold"].get(key, {}), [r[key] for r in rooms if key in r]
        fields = (
            _field(
                name,
                Counter(one[name] for one in given),
                gold.get(name),
                agents.get(key, {}).get(name),
                agent.header.player,
            )
            for name in scenario.brief["required_fields"]
        )
        why = tag("div.notice.neutral", gold["rationale"]) if gold.get("rationale") else None
        answers = tag("div.stack", tag("div.room-fields", fields), why)
        return tag(
            "div.room-slide", tag("div.message", message(email, [])), tag("div.details", answers)
        )

    return list(map(slide, emails))


def _answers(episode: Episode) -> dict[str, Json]:
    return {email_id: step.action for email_id, step in deciding_steps(episode).items()}


def _field(
    name: str, counts: Counter[str], gold: str | None, agents: str | None, agent: str
) -> Content:
    values = dict.fromkeys(
        filter(None, (*(value for value, _ in counts.most_common()), gold, agents))
    )
    bars = (
        tag(
            f"div.room-answer.{'good' if value == gold else 'neutral'}",
            tag(
                "span",
                "✓ " * (value == gold),
                spoken(value),
                " ",
                chip(words.shortened(agent, 18), "accent") if value == agents else None,
            ),
            tag("b", f"{counts[value]:,}"),
            meter(counts[value] / max(counts.total(), 1)),
        )
        for value in values
    )
    return tag("div", tag("div.label", words.field_title(name)), bars)
