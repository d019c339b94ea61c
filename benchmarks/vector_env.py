"""Gymnasium's AsyncVectorEnv with four environments, beside SyncVectorEnv."""

import json
import resource
import time
from contextlib import closing

from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv

from envcore.adapters.gymnasium import GymEnv
from tests.support import ANSWER

STEPS = 500


def main():
    seen = []
    for kind in (SyncVectorEnv, AsyncVectorEnv):
        started = time.perf_counter()
        with closing(kind([lambda: GymEnv("email")] * 4)) as envs:
            envs.reset(seed=0)
            ready = time.perf_counter()
            seen.append([envs.step([json.dumps(ANSWER)] * 4)[0] for _ in range(STEPS)])
            rate = 4 * STEPS / (time.perf_counter() - ready)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        figures = f"ready in {ready - started:.2f} s, {rate:,.0f} steps/s, {megabytes:.0f} MB"
        print(f"{kind.__name__}: {figures}")
    assert seen[0] == seen[1]


if __name__ == "__main__":
    main()
