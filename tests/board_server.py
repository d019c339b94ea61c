"""Noughts and crosses on the stock `openenv` package, and plain FastAPI apps. None uses ours."""

import random
import sys
from typing import Literal

import uvicorn
from fastapi import Depends, FastAPI, Header, HTTPException
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from openenv.core.env_server import Action, Environment, Observation, State, create_app
from pydantic import BaseModel

TOKEN = "s3cret-token"
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
TICKETS = {"The invoice is wrong": "billing", "It crashes": "technical", "Win a prize": "spam"}


class Mark(Action):
    cell: int


class Board(Observation):
    board: list[list[str]]
    legal_actions: list[int]
    drawn: str
    winner: str | None = None


class Noughts(Environment):
    """The player is X. It gives rewards, and neither a score nor a word on success."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def reset(self, seed=None, episode_id=None, stakes=None, **options):
        self.cells, self.chance = [" "] * 9, random.Random(seed)
        self.stakes = {"win": 1, "loss": -1} | (stakes or {})
        return self.seen()

    def step(self, action, **options):
        if action.cell not in self.free():
            raise ValueError(f"Cell {action.cell} is not free.")
        self.cells[action.cell] = "X"
        if not self.winner() and self.free():
            self.cells[self.chance.choice(self.free())] = "O"
        winner = self.winner()
        reward = {"X": self.stakes["win"], "O": self.stakes["loss"], None: 0}[winner]
        done = bool(winner) or not self.free()
        return self.seen(reward=reward, done=done, metadata={"marks": 9 - len(self.free())})

    def seen(self, **more):
        rows = [self.cells[start : start + 3] for start in (0, 3, 6)]
        drawn = "Your move.\n" + "\n".join(f"|{'|'.join(row)}|" for row in rows)
        return Board(
            board=rows, legal_actions=self.free(), drawn=drawn, winner=self.winner(), **more
        )

    def free(self):
        return [cell for cell, mark in enumerate(self.cells) if mark == " "]

    def winner(self):
        marks = ({self.cells[cell] for cell in line} for line in LINES)
        return next((same.pop() for same in marks if same in ({"X"}, {"O"})), None)

    @property
    def state(self):
        return State()


def best_cell(observation):
    """An agent: it wins if it can, else blocks, else takes the middle or a corner."""
    cells = [mark for row in observation["board"] for mark in row]
    threats = [
        cell
        for mark in "XO"
        for line in LINES
        for cell in line
        if cells[cell] == " " and [cells[other] for other in line].count(mark) == 2
    ]
    wanted = (*threats, 4, 0, 2, 6, 8, *range(9))
    return {"cell": next(cell for cell in wanted if cells[cell] == " ")}


def right_team(observation):
    """An agent."""
    return {"team": TICKETS[observation["ticket"]]}


class Routing(BaseModel):
    team: Literal["billing", "technical", "spam"]


class Start(BaseModel):
    seed: int = 0
    count: int = 4


def desk(**options):
    """One global state, as hackathon servers have."""
    app, queue = FastAPI(title="Desk", version="2.1", description="Route tickets.", **options), []

    @app.post("/reset")
    def reset(start: Start):
        queue[:] = random.Random(start.seed).choices(list(TICKETS), k=start.count)
        return {"observation": {"ticket": queue[0]}, "done": False}

    @app.post("/step")
    def step(action: Routing):
        is_right = TICKETS[queue.pop(0)] == action.team
        parts = {"routing": 2.0 * is_right, "time": -0.5}
        seen = {"ticket": queue[0] if queue else None}
        told = {"components": parts, "left": len(queue)}
        return {"observation": seen, "reward": sum(parts.values()), "done": not queue, "info": told}

    return app


def undocumented():
    app = desk(openapi_url=None)
    app.get("/sample_action")(lambda: {"team": "spam"})
    return app


def signed_in(authorization: str = Header("")):
    if authorization != f"Bearer {TOKEN}":
        raise HTTPException(401)


def answering(response):
    app = FastAPI(openapi_url=None)
    app.api_route("/{path:path}", methods=["GET", "POST"])(lambda path: response)
    return app


if __name__ == "__main__":
    app = FastAPI()
    app.mount("/noughts", create_app(Noughts, Mark, Board, max_concurrent_envs=8))
    app.mount("/desk", desk())
    app.mount("/undocumented", undocumented())
    app.mount("/private", desk(dependencies=[Depends(signed_in)], openapi_url=None))
    app.mount("/page", answering(HTMLResponse("<p>Hello</p>")))
    app.mount("/starting", answering(JSONResponse({}, 503)))
    app.mount("/moved", answering(RedirectResponse("/desk")))
    uvicorn.run(app, port=int(sys.argv[1]), log_level="warning")
