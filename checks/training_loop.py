"""Runs examples/fine_tune.py, and checks that the tuned model beats the untuned and any constant.

    python -m checks.training_loop FOLDER

It needs what the example needs. A FOLDER that the example has filled is only checked.
"""

import json
import os
import sys
from pathlib import Path
from statistics import fmean

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from envcore import registry
from envcore.core.prompting import Prompting
from envcore.evaluation.agents.autoplay import dry_run_with
from envcore.evaluation.analysis.comparison import pair_runs
from envcore.evaluation.analysis.intervals import difference_interval
from envcore.evaluation.analysis.run_summary import summarise
from envcore.formats.training_messages import messages
from envcore.store.store import Store
from examples import fine_tune

CATEGORIES = ("spam", "support", "billing", "sales", "internal")


def best_constant(episodes):
    """Its name, and its score on each of those scenarios."""
    scores = {
        name: [
            dry_run_with(lambda _, name=name: {"category": name}, e.scenario, e.rules).result.score
            for e in episodes
        ]
        for name in CATEGORIES
    }
    return max(scores.items(), key=lambda constant: fmean(constant[1]))


def accuracies(episodes):
    """On each email once: the tuned model's, and the untuned one's when it can only pick a label.

    The second shows how much of the gain is more than learning to write JSON.
    """
    tokenizer = AutoTokenizer.from_pretrained(fine_tune.MODEL)
    model = AutoModelForCausalLM.from_pretrained(fine_tune.MODEL)
    firsts = [tokenizer.encode(name)[0] for name in CATEGORIES]
    assert len(set(firsts)) == len(CATEGORIES)
    env, prompting, tuned, untuned = (
        registry.environment("email"),
        Prompting(style="text", compact=True),
        {},
        {},
    )
    for episode, step in ((e, s) for e in episodes for s in e.steps if "category" in s.action):
        email = episode.observation_after(step.index)["current_email"]["email_id"]
        if email not in tuned:
            gold = episode.scenario.hidden["gold"][email]["category"]
            said = messages(env, episode, step.index, prompting)
            text = tokenizer.apply_chat_template(said, tokenize=False, add_generation_prompt=True)
            with torch.no_grad():
                logits = model(**tokenizer(text + '{"category": "', return_tensors="pt")).logits
            untuned[email] = CATEGORIES[logits[0, -1, firsts].argmax()] == gold
            tuned[email] = step.action["category"] == gold
    return {"emails": len(tuned), "tuned": sum(tuned.values()), "untuned": sum(untuned.values())}


def rows_without_their_action(path):
    tokenizer, missing = AutoTokenizer.from_pretrained(fine_tune.MODEL), 0
    for row in map(json.loads, path.read_text().splitlines()):
        text = tokenizer.apply_chat_template(row["prompt"] + row["completion"], tokenize=False)
        missing += '{"category": "' not in text.rpartition("<|im_start|>assistant")[2]
    return missing


def main(folder):
    if not (folder / "tuned").exists():
        fine_tune.main(folder)
    os.chdir(folder)
    store = Store(f"sqlite:///{folder / 'store.db'}")
    runs = {run.agent: run.id for run in store.runs.outlines().values()}
    before, after = runs[f"llm:{fine_tune.MODEL}"], runs["llm:tuned"]
    for name, run_id in (("Untuned", before), ("Tuned", after)):
        summary = summarise(store.runs.episodes(run_id))
        print(name, summary.scored, "scored:", summary.mean_score, summary.interval)
    played = store.runs.episodes(after, "finished", "stopped")
    episodes = [store.episodes.get(found.id) for found in played]
    constant, scores = best_constant(episodes)
    gains = [e.result.score - score for e, score in zip(episodes, scores, strict=True)]
    over_untuned, over_constant = (
        pair_runs(store, before, after).interval,
        difference_interval(gains, 1.0),
    )
    print(f"Always {constant}: {fmean(scores):.3f}. Right categories: {accuracies(episodes)}")
    print(f"Gain over the untuned model: {over_untuned}. Over the constant: {over_constant}.")
    assert rows_without_their_action(folder / "sft.jsonl") == 0
    assert min(over_untuned[0], over_constant[0]) > 0


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
