"""`playthrough verify`."""

from collections import Counter

import typer

from envcore.cli.exports import EpisodeIds
from envcore.cli.output import JsonFlag, print_json, progress_bar, say


def verify(ids: EpisodeIds = None, as_json: JsonFlag = False) -> None:
    """Run episodes again and name the first step that differs. Exits 1 if any does."""
    from envcore.runtime.service import EpisodeService
    from envcore.store.store import Store

    service = EpisodeService(Store())
    episode_ids = service.store.listings.ids(ids)
    counts = Counter({"verified": 0, "diverged": 0, "skipped": 0})
    details = []
    with progress_bar("Verifying") as progress:
        for number, episode_id in enumerate(episode_ids, start=1):
            verdict = service.verify(episode_id)
            counts[verdict.outcome] += 1
            if verdict.outcome != "verified":
                details.append({"episode_id": episode_id, **vars(verdict)})
            progress(number / len(episode_ids))
    if as_json:
        print_json({**counts, "details": details})
    else:
        for detail in details:
            say(f"{detail['episode_id']} {detail['outcome']}: {detail['message']}")
        say(", ".join(f"{count:,} {outcome}" for outcome, count in counts.items()) + ".")
    if counts["diverged"]:
        raise typer.Exit(1)
