"""Evaluate a small model, fine-tune it on exported episodes, and evaluate it again. No GPU needed.

    pip install -e . trl "transformers[serving]"
    python examples/fine_tune.py FOLDER

FOLDER gets the store, the training rows and the tuned model.
"""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from datasets import load_dataset
from trl import SFTConfig, SFTTrainer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TASK = ("--env", "email", "--task", "1")
TEST = ("--split", "test", "--episodes", "50")
# Its chat template ignores tool calls. The export and both evaluations get the same flags.
PROMPT = ("--style", "text", "--compact")
# Untuned, it copies the observation until it is cut off. The stop ends such a reply at once.
OPTIONS = {"temperature": 0, "max_tokens": 200, "stop": ["current_email"]}
PROGRAMS = Path(sys.executable).parent


def playthrough(*arguments: str) -> str:
    """What it prints. A run in which some episodes errored still has a result."""
    done = subprocess.run([PROGRAMS / "playthrough", *arguments], stdout=subprocess.PIPE, text=True)
    if not done.stdout:
        done.check_returncode()
    return done.stdout


@contextmanager
def serving(model: str) -> Iterator[None]:
    """Any OpenAI-compatible server would do. This one comes with transformers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        host, port = free.getsockname()
    address = ("--host", host, "--port", str(port), "--log-level", "error")
    command = [PROGRAMS / "transformers", "serve", model, *address]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            while not _answers(host, port):
                if server.poll() is not None:
                    sys.exit("The model's server did not start.")
                time.sleep(1)
            os.environ["OPENAI_BASE_URL"] = f"http://{host}:{port}/v1"
            yield
        finally:
            server.terminate()


def _answers(host: str, port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((host, port)) == 0


def evaluate(model: str) -> dict:
    with serving(model):
        agent = ("--agent", f"llm:{model}")
        return json.loads(playthrough("eval", *TASK, *TEST, *agent, *PROMPT, "--json"))


def export(rows: str) -> None:
    """The reference player's episodes, on the train split."""
    played = playthrough("eval", *TASK, "--agent", "oracle", "--episodes", "150", "--json")
    run = ("--run", json.loads(played)["run_id"])
    playthrough("export", "episodes", *run, "--format", "sft", *PROMPT, "-o", rows)


def fine_tune(rows: str, tuned: str) -> None:
    settings = SFTConfig(
        max_length=1024,  # The export says what its rows need.
        num_train_epochs=1,
        learning_rate=2e-4,
        warmup_steps=8,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=4,
        gradient_checkpointing=False,
        use_cpu=True,
        save_strategy="no",
        output_dir=tuned,
    )
    data = load_dataset("json", data_files=rows, split="train")
    trainer = SFTTrainer(MODEL, args=settings, train_dataset=data)
    trainer.train()
    trainer.save_model(tuned)


def main(folder: Path) -> tuple[dict, dict]:
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    os.environ["PLAYTHROUGH_DB"] = f"sqlite:///{Path('store.db').resolve()}"
    os.environ["PLAYTHROUGH_LLM_OPTIONS"] = json.dumps(OPTIONS)
    before = evaluate(MODEL)
    export("sft.jsonl")
    fine_tune("sft.jsonl", "tuned")
    after = evaluate("tuned")
    for name, run in (("Before", before), ("After", after)):
        print(name, {key: run[key] for key in ("scored", "mean_score", "interval")})
    print(f"Start PLAYTHROUGH_DB={os.environ['PLAYTHROUGH_DB']} playthrough, and open")
    print(f"http://127.0.0.1:8501/compare?of=runs&run_a={before['run_id']}&run_b={after['run_id']}")
    return before, after


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else sys.exit(__doc__)))
