"""A few steps of TRL's real DPO and GRPO trainers, on our export and through our adapter.

    python -m checks.trainers FOLDER

It needs what examples/fine_tune.py needs, and a new FOLDER.
"""

import inspect
import math
import os
import sys
from pathlib import Path

from datasets import Dataset, load_dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import get_json_schema
from trl import DPOConfig, DPOTrainer, GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer
from trl.chat_template_utils import qwen2_5_chat_template

from envcore import registry
from envcore.adapters.trl import dataset_rows, environment_factory
from envcore.core.episode import Attribution
from envcore.evaluation.agents.callables import built_in_agent
from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from examples.fine_tune import MODEL, playthrough

ON_CPU = {
    "use_cpu": True,
    "gradient_checkpointing": False,
    "save_strategy": "no",
    "logging_steps": 1,
}
STEPS, ROLLOUTS = 3, 4


def store_corrections(service):
    """The oracle corrects the random agent."""
    for seed in range(14):
        episode = service.start("email", {"task_id": 1, "seed": seed, "player": "oracle"}, "python")
        oracle, guess = (built_in_agent(name, episode.scenario) for name in ("oracle", "random"))
        while episode.is_open:
            seen = episode.observation_after(len(episode.steps))
            proposed = registry.environment("email").checked(episode.scenario, guess(seen))
            by = Attribution(proposed_action=proposed, proposed_by="random")
            episode = service.step(episode.id, oracle(seen), by=by)


def exported(kind, style):
    name = f"{kind}.jsonl"
    playthrough("export", "episodes", "--format", kind, "--style", style, "--compact", "-o", name)
    return load_dataset("json", data_files=name, split="train")


def check_dpo():
    pairs = exported("dpo", "text")
    settings = DPOConfig(max_steps=STEPS, per_device_train_batch_size=1, **ON_CPU)
    trainer = DPOTrainer(MODEL, args=settings, train_dataset=pairs)
    for pair, ready in zip(pairs, trainer.train_dataset, strict=True):
        for side in ("chosen", "rejected"):
            assert pair[side][0]["content"] in trainer.processing_class.decode(ready[f"{side}_ids"])
    loss = trainer.train().training_loss
    print(f"DPO: {len(pairs)} pairs loaded, loss {loss:.3f} over {STEPS} steps.")
    assert math.isfinite(loss)


def check_schemas():
    for name in registry.names():
        factory = environment_factory(name)
        names = [n for n, _ in inspect.getmembers(factory, inspect.isfunction) if n[0] != "_"]
        tools = [getattr(factory(), n) for n in names if n not in ("reset", "get_reward")]
        print(f"{name}: transformers reads {len([*map(get_json_schema, tools)])} tools.")


def check_grpo(store):
    """GRPO needs a template with tool calls. Qwen's fits SmolLM2, and a little SFT teaches it."""
    tokenizer = AutoTokenizer.from_pretrained(MODEL, chat_template=qwen2_5_chat_template)
    model = AutoModelForCausalLM.from_pretrained(MODEL)
    settings = SFTConfig(
        max_length=2048,
        num_train_epochs=1,
        learning_rate=3e-4,
        per_device_train_batch_size=1,
        **ON_CPU,
    )
    rows = exported("sft", "tools")
    SFTTrainer(model, args=settings, train_dataset=rows, processing_class=tokenizer).train()
    task = {"task_id": 1, "compact": True}
    factory = environment_factory(
        "email",
        store=True,
        run_id="grpo",
        player="SmolLM2",
        training_step=lambda: trainer.state.global_step,
        **task,
    )
    trainer = GRPOTrainer(
        model,
        args=GRPOConfig(
            max_steps=STEPS,
            num_generations=ROLLOUTS,
            per_device_train_batch_size=1,
            gradient_accumulation_steps=ROLLOUTS,
            max_completion_length=900,
            max_tool_calling_iterations=3,
            temperature=0.7,
            **ON_CPU,
        ),
        train_dataset=Dataset.from_list(dataset_rows("email", 8, seed=100, **task)),
        processing_class=tokenizer,
        environment_factory=factory,
    )
    trainer.train()
    logged = [entry for entry in trainer.state.log_history if "reward" in entry]
    rollouts = [store.episodes.get(found.id) for found in store.runs.episodes("grpo")]
    for step, entry in enumerate(logged):
        group = [episode for episode in rollouts if episode.header.training_step == step]
        scores = [round(episode.result.score, 3) for episode in group]
        print(f"GRPO step {step}: scores {scores}, gradient norm {entry['grad_norm']:.3g}.")
        assert (len(group), len({episode.scenario.seed for episode in group})) == (ROLLOUTS, 1)
        assert math.isclose(sum(scores) / ROLLOUTS, entry["reward"], abs_tol=1e-3)
    assert len(logged) == STEPS
    assert any(entry["grad_norm"] > 0 for entry in logged)


def main(folder):
    folder.mkdir(parents=True)
    os.chdir(folder)
    os.environ["PLAYTHROUGH_DB"] = f"sqlite:///{folder / 'store.db'}"
    service = EpisodeService(Store())
    store_corrections(service)
    check_schemas()
    check_dpo()
    check_grpo(service.store)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
