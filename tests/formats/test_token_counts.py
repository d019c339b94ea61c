import json

import pandas as pd
import pytest

from envcore.evaluation.agents.autoplay import play_on
from envcore.evaluation.agents.catalogue import players_of
from envcore.formats.logs.atif import atif_text
from tests.scripted_model import TRIAGES, says

NO_CALL = says("Hello!")


@pytest.fixture
def play(service, model):
    """Each reply costs 120 tokens in and 15 out. After the script, none is usable."""

    def played(*script):
        model.script, model.usually = list(script), NO_CALL
        started = service.start("email", {"seed": 1}, "agent")
        return play_on(service, started.id, players_of("llm:scripted", None)(0))

    return played


def test_the_steps_table_counts_refused_attempts(play, playthrough, tmp_path):
    episode = play(NO_CALL, TRIAGES, TRIAGES)
    play()
    result = playthrough("export", "episodes", "-o", "steps.csv")
    steps = pd.read_csv(tmp_path / "steps.csv")
    assert list(steps.prompt_tokens) == [2 * 120, 4 * 120]
    assert steps.prompt_tokens.sum() + steps.completion_tokens.sum() == episode.tokens
    assert "--table episodes" in result.stderr


def test_atif_counts_refused_attempts(play):
    written = json.loads(atif_text(play(NO_CALL, TRIAGES, TRIAGES)))
    assert written["steps"][-2]["metrics"]["prompt_tokens"] == 2 * 120
    assert written["final_metrics"]["total_prompt_tokens"] == 6 * 120
    assert json.loads(atif_text(play()))["final_metrics"]["total_completion_tokens"] == 3 * 15
