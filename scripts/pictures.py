"""Makes the manual's pictures and the README's animation, by using the real product in Chromium."""

import io
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from envcore.annotation import projects
from envcore.evaluation.agents.autoplay import dry_run
from envcore.evaluation.runs.challenge import Challenge
from envcore.runtime.service import EpisodeService
from envcore.store.annotation.projects import Settings
from envcore.store.store import Store
from tests.browser.actions import button, expect_step, keys_for
from tests.chromium import LAPTOP, launch
from tests.servers import dashboard
from tests.slips import in_the_wrong_zone
from tests.support import ROOT, take_steps

FOLDER = ROOT / "docs" / "pictures"
LABELS = ("category", "priority", "department", "action")
ANIMATION_WIDTH, COLOURS = 1000, 128


class Camera:
    def __init__(self, page):
        self.page, self.frames = page, []

    def open(self, address, ready):
        self.page.goto(address)
        self.page.wait_for_selector(ready)

    def shot(self, wait_ms=1200):
        self.page.mouse.move(0, 0)
        self.page.wait_for_timeout(wait_ms)
        return Image.open(io.BytesIO(self.page.screenshot())).convert("RGB")

    def save(self, name, height=LAPTOP["height"]):
        self.shot().crop((0, 0, LAPTOP["width"], height)).quantize(256).save(
            FOLDER / f"{name}.png", optimize=True
        )

    def film(self, seconds, wait_ms=1200):
        image = self.shot(wait_ms)
        image.thumbnail((ANIMATION_WIDTH, ANIMATION_WIDTH), Image.Resampling.LANCZOS)
        self.frames.append((image.quantize(COLOURS), round(seconds * 1000)))

    def save_film(self, name):
        (first, *rest), durations = zip(*self.frames, strict=True)
        first.save(
            FOLDER / f"{name}.gif", save_all=True, append_images=rest, duration=durations, loop=0
        )


def run_walkthrough(name, blocks, server):
    """Its first commands, as the page has them."""
    page = (ROOT / "docs" / f"walkthrough-{name}.md").read_text(encoding="utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)[:blocks])
    settings = os.environ | {"PATH": path, "PLAYTHROUGH_DB": server.db}
    subprocess.run(["sh", "-ec", script], cwd=server.folder, env=settings, check=True)


def playing(camera, service):
    """Two emails by keyboard: the first right, the second with a wrong priority."""
    episode = service.start("email", {"seed": 7, "player": "guest"}, "dashboard")
    camera.open(f"/play?episode={episode.id}", ".pt-bar button")
    for number, step in enumerate(dry_run("oracle", episode.scenario, episode.rules).steps[:2], 1):
        camera.film(1.6 if number == 1 else 3)
        answer = {name: step.action[name] for name in LABELS}
        if number == 2:
            answer["priority"] = "low" if answer["priority"] != "low" else "high"
        for key in keys_for(answer):
            camera.page.keyboard.press(key)
            camera.film(0.35, wait_ms=100)
        camera.page.keyboard.press("Enter")
        expect_step(camera.page, number)
    camera.film(3.5)


def mistake(camera, service):
    episode, index, _ = in_the_wrong_zone(service, "one_instance")
    camera.open(f"/replay?episode={episode.id}&step={index + 1}", ".pt-blame")
    camera.save("mistake")
    camera.film(4.5)


def calendar(camera, service):
    episode = service.start(
        "calendar", {"task_id": "cascade", "seed": 1, "player": "oracle"}, "agent"
    )
    steps = take_steps(service, episode.id, "oracle", 0).steps
    move = next(step for step in steps if step.action["tool_name"] == "patch_event")
    camera.open(f"/replay?episode={episode.id}&step={move.index + 1}", ".pt-marked")
    camera.save("calendar")


def office(camera, service):
    episode = service.start("office", {"task_id": "refund_thread", "seed": 1}, "dashboard")
    camera.open(f"/play?episode={episode.id}", ".pt-office-row")
    camera.page.locator(".pt-office-row", has_text="Refund").first.click()
    expect_step(camera.page, 1)
    camera.save("office")


def demo(camera, service):
    episode = service.start("email", {"seed": 4, "player": "heuristic"}, "agent")
    take_steps(service, episode.id, "heuristic", 0)
    camera.open(f"/replay?episode={episode.id}&present=1", ".pt-body")
    button(camera.page, "Pause").click()
    camera.save("present")
    camera.open(
        f"/challenge?code={Challenge.open(service, 'email', 1, 2, 'heuristic').code}", ".pt-place"
    )
    # Below this stands a reminder that a server on loopback has no visitors.
    camera.save("challenge", height=620)


def main():
    FOLDER.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        dashboard(Path(folder)) as server,
        sync_playwright() as playwright,
    ):
        service = EpisodeService(Store(server.db))
        camera = Camera(launch(playwright).new_page(viewport=LAPTOP, base_url=server.url))
        playing(camera, service)
        run_walkthrough("failures", 1, server)
        camera.open("/runs?env=calendar", ".pt-failures")
        camera.save("runs")
        for scene in (mistake, calendar, office, demo):
            scene(camera, service)
        camera.save_film("tour")
        run_walkthrough("labelling", 1, server)
        project = projects.of_mail(service.store, "desk", Settings(fields=("intent",)))
        camera.open(f"/label?project={project.id}&annotator=guest", ".pt-body")
        camera.save("label")


if __name__ == "__main__":
    main()
