"""Home, Runs, a what-if and Replay, with little stored and with much. It needs 6 GB of disk."""

import tempfile
import time
from pathlib import Path
from statistics import median

import sqlalchemy as sa
from playwright.sync_api import sync_playwright

from benchmarks.pages import LISTEN, timed
from benchmarks.server import megabytes
from envcore import registry
from envcore.core.engine import Engine
from envcore.evaluation.analysis.what_if import disagreements, moves, reprice
from envcore.evaluation.runs.batch import Batch, Plan
from envcore.runtime.service import EpisodeService
from envcore.store import tables
from envcore.store.episodes.index_writer import INDEX_TABLES
from envcore.store.episodes.selection import Selection
from envcore.store.store import Store
from tests.chromium import LAPTOP, launch
from tests.servers import dashboard
from tests.support import ANSWER

PLAYED, ROUNDS = 1000, 7
MARKERS = {"": "On the same", "runs": "Last played"}


def play(store):
    """1,000 inboxes of ten steps: four players who look something up before each decision."""
    service, env = EpisodeService(store), registry.environment("email")
    agents = {
        "oracle": None,
        "heuristic": env.heuristic({}),
        "random": None,
        "constant": lambda _: ANSWER,
    }
    for name, fixed in agents.items():
        run_id = Batch.create(service, Plan(env="email", agent=name, episodes=PLAYED // 4)).run_id
        for seed in range(PLAYED // 4):
            episode = service.start("email", {"seed": seed, "player": name}, "agent", run_id)
            agent = fixed or env.built_in_agent(name, episode.scenario, seed)
            while episode.is_open:
                episode = service.step(episode.id, {"use_tool": "get_user_history"})
                if episode.is_open:
                    episode = service.step(episode.id, agent(episode.steps[-1].observation))


def multiply(store, times):
    """Copy every row, as if the same players had gone on to further scenarios."""
    parts = (tables.episodes, tables.step_blocks, *INDEX_TABLES)
    for copy in range(1, times):
        with store.database.writing() as connection:
            for table in parts:
                key = table.c.get("episode", table.c.get("number"))
                new = {key.name: key + copy * PLAYED}
                if table is tables.episodes:
                    new["id"] = table.c.id + f"-{copy}"
                if table is tables.results:
                    new["scenario_key"] = table.c.scenario_key + copy
                rows = sa.select(*(new.get(column.name, column) for column in table.c))
                connection.execute(table.insert().from_select(table.c, rows.where(key <= PLAYED)))


def calendar_log(store, steps):
    """The sandbox with a longer limit, so that the week grid is drawn at every step."""
    env = registry.environment("calendar")
    task = env.task("sandbox")
    scenario = env.scenario(task, 0, env.options(), None).model_copy(update={"step_limit": steps})
    engine = Engine(env, scenario, env.rules(task))
    for _ in range(steps):
        engine.step(env.sample_action({}))
    store.episodes.add(engine.episode)
    return engine.episode.id


def load_times(page, url):
    times = {}
    for path, marker in MARKERS.items():
        rounds = []
        for _ in range(ROUNDS + 1):
            page.goto("about:blank")
            began = time.perf_counter()
            page.goto(f"{url}/{path}")
            page.wait_for_function("text => document.body.textContent.includes(text)", arg=marker)
            rounds.append(time.perf_counter() - began)
        times[path or "home"] = median(rounds[1:])
    return times


def stepping(page, url, episode_id, steps):
    """Ten steps forward, over and over, from the middle of the log."""
    times, start = [], max(steps // 2 - 5, 1)
    for _ in range(3):
        page.goto(f"{url}/replay?episode={episode_id}&step={start}")
        page.get_by_text("total so far").wait_for()
        times += [timed(page, "ArrowRight", start + n)[0] for n in range(1, 10)]
    return median(times), max(times)


def what_if(store):
    env, rules = (
        registry.environment("email"),
        registry.environment("email").built_in_rules["classic"],
    )
    began = time.perf_counter()
    episodes = reprice(env, rules, store.results.to_price(Selection().up_to(10 * PLAYED)))
    moves(episodes), disagreements(episodes)
    return sum(episode.steps for episode in episodes), time.perf_counter() - began


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        site, page = dashboard(Path(folder)), launch(playwright).new_page(viewport=LAPTOP)
        page.add_init_script(LISTEN)
        play(store := Store(site.db))
        with site:
            small = load_times(page, site.url)
        multiply(store, 100)
        (stored,) = store.results.groups(Selection())
        print(f"{stored.episodes:,} episodes, {stored.episodes * stored.mean_steps:,.0f} steps")
        with site:
            for name, large in load_times(page, site.url).items():
                print(
                    f"{name}: {small[name]:.2f} s, then {large:.2f} s: {large / small[name]:.2f}x"
                )
            print(
                f"peak memory {megabytes(site.process.pid, 'VmHWM'):.0f} MB. Targets: 3x, and 1 GB."
            )
            print("what-if over {:,} steps: {:.2f} s. Target: about 1 s.".format(*what_if(store)))
            for steps in (10, 5000):
                timing = stepping(page, site.url, calendar_log(store, steps), steps)
                print("a step in a log of {:,}: {:.0f} ms, at worst {:.0f}".format(steps, *timing))
            print("Target: 2x.")


if __name__ == "__main__":
    main()
