"""Sentence embeddings from a small ONNX model, which loads in the background and may never become available."""

import asyncio
import atexit
import logging
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, lru_cache
from pathlib import Path

LONGEST_WAIT_SECONDS = 20.0
_LONGEST_WAIT_FOR_DOWNLOAD_SECONDS = 3.0
_EXIT_TIMEOUT_SECONDS = 5
_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")

Similarity = Callable[[str, str], float]

logger = logging.getLogger(__name__)


class Embedder:
    def __init__(self, model: str) -> None:
        self._model = model
        self._loaded: Future[Similarity | None] = Future()
        self._downloading = threading.Event()
        self._started_at: float | None = None

    async def ready(self) -> Similarity | None:
        """Return a similarity function (at most 1), or None. Calls share a deadline, so a slow load delays one turn."""
        if self._started_at is None:
            self._started_at = time.monotonic()
            threading.Thread(target=self._load, args=(_exit_lock(),), name="sayso-embedding", daemon=True).start()
        while not self._loaded.done() and time.monotonic() < self._started_at + self._timeout_seconds:  # noqa: ASYNC110
            await asyncio.sleep(0.02)  # polled, since the thread may outlive the loop that it would have to wake
        return self._loaded.result() if self._loaded.done() else None

    @property
    def _timeout_seconds(self) -> float:
        """Return how long to wait. A model on disk gets longer than a download, as the machine may just be busy."""
        return _LONGEST_WAIT_FOR_DOWNLOAD_SECONDS if self._downloading.is_set() else LONGEST_WAIT_SECONDS

    def _load(self, exit_lock: threading.Lock) -> None:
        try:
            tokenizer, weights = (_fetch(self._model, name, self._downloading) for name in _FILES)
            with exit_lock:
                self._loaded.set_result(_open(tokenizer, weights))
        except Exception as error:  # whatever the cause, matching words still works
            logger.debug("the embedding model %s is unavailable", self._model, exc_info=error)
            self._loaded.set_result(None)


@cache
def _exit_lock() -> threading.Lock:
    """Return a lock that exit waits for and then keeps, since Python aborts if it exits with a daemon thread in C++."""
    lock = threading.Lock()
    atexit.register(lock.acquire, timeout=_EXIT_TIMEOUT_SECONDS)
    return lock


def _fetch(model: str, name: str, downloading: threading.Event) -> str:
    if (folder := Path(model).expanduser()).is_dir():
        return str(folder / name if (folder / name).exists() else folder / Path(name).name)
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")  # plain HTTP, unlike that native client, can be abandoned at exit
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if isinstance(cached := try_to_load_from_cache(model, name), str):
        return cached
    downloading.set()
    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    disable_progress_bars()
    return hf_hub_download(model, name)


def _open(tokenizer_file: str, weights_file: str) -> Similarity:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or ONNX Runtime reports its use to Microsoft
    import numpy as np
    import onnxruntime  # type: ignore[import-untyped]
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(tokenizer_file).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(weights_file, options, providers=["CPUExecutionProvider"])
    wanted = [item.name for item in session.get_inputs()]

    @lru_cache(maxsize=1024)
    def embed(text: str) -> np.ndarray:
        ids = np.array([tokenizer.encode(text, padding=None).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, {name: inputs[name] for name in wanted})[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean))

    embed("A model that cannot run should fail here, and not in a turn.")
    return lambda one, other: float(embed(one) @ embed(other))
