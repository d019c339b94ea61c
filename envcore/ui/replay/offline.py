"""One HTML file that replays an episode, with no server and no network."""

import json

from envcore.core.episode import Episode
from envcore.ui.replay.details import Details, score_explained
from envcore.ui.replay.frames import PLAYER, frames, last_position, outline, timeline
from envcore.ui.shared import words
from envcore.ui.shared.components import asset
from envcore.ui.shared.episodes import heading_of
from envcore.ui.shared.markup import tag
from envcore.ui.shared.shell import styles
from envcore.ui.views import view_of

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"


def offline_page(episode: Episode) -> str:
    view = view_of(episode.scenario.env)
    options, positions = view.first_options(episode), range(1, last_position(episode) + 1)
    data = outline(episode, view) | {"chart": {"figure": timeline(episode)}}
    has_transcript = bool(data["transcript"])
    details = Details(episode, view, score_explained(episode, view))
    data["frames"] = frames(
        episode, positions, view, options, details, has_transcript=has_transcript
    )
    scripts = [asset(f"{name}.js") for name in ("keys", "transport")]
    # With no "<" left, users' text cannot end the script that holds it.
    embedded = json.dumps(data).replace("<", "\\u003c")
    title = tag("title", words.task_title(episode.scenario.env, episode.scenario.task_id))
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">{title}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<style>{styles()}{asset("offline/page.css")}</style></head>
<body><main class="stApp">{heading_of(episode, has_parent=False)}{PLAYER}</main>
<script>const DATA = {embedded};
{"".join(scripts)}{asset("offline/page.js")}</script></body></html>
"""
