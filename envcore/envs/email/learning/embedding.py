"""Sentence embeddings by all-MiniLM-L6-v2, on the CPU. They need the `embed` extra."""

import hashlib
import os
import threading
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from envcore.core.errors import NotSetUpError, needs_extra

Vectors = NDArray[np.float32]

FOLDER_SETTING = "PLAYTHROUGH_EMBEDDINGS"
HUB_MODEL = "Xenova/all-MiniLM-L6-v2"
# What the model was trained to read.
_MOST_TOKENS = 256
_MOST_CHARACTERS = 16 * _MOST_TOKENS
_BATCH_SIZE = 32
# About 80 MB. A queue that is ranked again meets the same texts.
_MOST_KEPT = 50_000


class Embedder:
    def __init__(self, model: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        self._kept: dict[int, Vectors] = {}
        self._lock = threading.Lock()
        with model.open("rb") as file:
            self.fingerprint = hashlib.file_digest(file, "sha256").hexdigest()[:16]

    def vectors(
        self, texts: Sequence[str], progress: Callable[[float], None] | None = None
    ) -> list[Vectors]:
        """Each of length 1."""
        texts = [text[:_MOST_CHARACTERS] for text in texts]
        with self._lock:
            found = {text: self._kept[hash(text)] for text in texts if hash(text) in self._kept}
        # Texts of like length go together, so that little is padding.
        new = sorted(set(texts) - found.keys(), key=lambda text: (len(text), text))
        for start in range(0, len(new), _BATCH_SIZE):
            batch = new[start : start + _BATCH_SIZE]
            found.update(zip(batch, self._embedded(batch), strict=True))
            if progress:
                progress((start + len(batch)) / len(new))
        with self._lock:
            if len(self._kept) + len(new) > _MOST_KEPT:
                self._kept.clear()
            self._kept.update((hash(text), found[text]) for text in new[:_MOST_KEPT])
        return [found[text] for text in texts]

    def _embedded(self, texts: Sequence[str]) -> Vectors:
        from tokenizers import Padding, Truncation

        encoded = self._tokenizer.encode_batch(
            texts, padding=Padding(), truncation=Truncation(max_length=_MOST_TOKENS)
        )
        ids = np.array([one.ids for one in encoded], np.int64)
        mask = np.array([one.attention_mask for one in encoded], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        wanted = {given.name: inputs[given.name] for given in self._session.get_inputs()}
        sums = (self._session.run(None, wanted)[0] * mask[..., None]).sum(axis=1)
        vectors: Vectors = (sums / np.linalg.norm(sums, axis=1, keepdims=True)).astype(np.float32)
        return vectors


def is_installed() -> bool:
    return all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))


def embedder() -> Embedder:
    """From the folder that the operator names, or else from the model hub."""
    if not is_installed():
        raise NotSetUpError(needs_extra("Learning with sentence embeddings", "embed"))
    return _loaded(os.environ.get(FOLDER_SETTING, ""))


@cache
def _loaded(folder: str) -> Embedder:
    model, tokenizer = _in_folder(Path(folder).expanduser()) if folder else _from_the_hub()
    try:
        loaded = Embedder(model, tokenizer)
        loaded.vectors(["Does it run?"])
    # Neither library has a base class for its errors.
    except Exception as error:
        raise NotSetUpError(f"{model} does not run as a sentence encoder: {error}") from error
    return loaded


def _in_folder(folder: Path) -> tuple[Path, Path]:
    models = [
        path for path in (folder / "onnx/model.onnx", folder / "model.onnx") if path.is_file()
    ]
    if not (models and (folder / "tokenizer.json").is_file()):
        raise NotSetUpError(
            f"{FOLDER_SETTING} names {folder}, which should hold tokenizer.json, and model.onnx "
            "or onnx/model.onnx."
        )
    return models[0], folder / "tokenizer.json"


def _from_the_hub() -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download

    try:
        model = hf_hub_download(HUB_MODEL, "onnx/model.onnx")
        return Path(model), Path(hf_hub_download(HUB_MODEL, "tokenizer.json"))
    except OSError as error:
        raise NotSetUpError(
            f"{HUB_MODEL} cannot be fetched from the model hub. Copy it to a folder, and name "
            f"that in {FOLDER_SETTING}."
        ) from error
