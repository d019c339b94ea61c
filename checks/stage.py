"""Present at 1366x768, on every step of every graded task and on the ten longest emails."""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from envcore import registry
from envcore.envs.email.builtin import built_in_mail
from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from tests.browser.stage import faults_on_stage
from tests.chromium import LAPTOP, launch
from tests.servers import dashboard
from tests.support import take_steps


def games():
    longest = sorted(built_in_mail(), key=lambda email: len(email["email_text"]))[-10:]
    yield from (("email", {"email_id": email["email_id"]}, "random") for email in longest)
    for env in registry.environments():
        yield from ((env.name, {"task_id": task.task_id}, "oracle") for task in env.graded_tasks)


def main():
    steps = faulty = 0
    with (
        tempfile.TemporaryDirectory() as folder,
        dashboard(Path(folder)) as server,
        sync_playwright() as playwright,
    ):
        service = EpisodeService(Store(server.db))
        page = launch(playwright).new_page(viewport=LAPTOP, base_url=server.url)
        for env, options, agent in games():
            episode = service.start(env, {"seed": 5, "player": agent, **options}, "agent")
            episode = service.stop(take_steps(service, episode.id, agent, 0).id)
            faults = faults_on_stage(page, episode)
            steps, faulty = steps + len(episode.steps), faulty + len(faults)
            for position, found in faults.items():
                print(env, options, position, found)
    print(f"{faulty} of {steps} steps have something cut off or too small.")
    sys.exit(bool(faulty))


if __name__ == "__main__":
    main()
