"""Text in, a unit vector out, by an ONNX model. Only this module imports the `semantic` extra's runtime."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnxruntime
import tokenizers
from numpy.typing import NDArray

from teamlore.recall.models import Model

Vector = NDArray[np.float32]

_MOST_TOKENS = 128  # Small models are trained on no more, and time grows with length.
_WORTH_THREADS = 8


class Embedder:
    def __init__(self, model: Model) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        # Threads that spin while they wait would cost more than a short text takes.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model.weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._first_token = model.first_token
        tokenizer: Any = tokenizers.Tokenizer.from_file(model.tokenizer)
        # From version 1, settings are attributes, and a tokenizer is compiled before it can encode.
        if hasattr(tokenizer, "compile"):
            tokenizer.padding = tokenizer.truncation = None
            tokenizer = tokenizer.compile()
        else:
            tokenizer.no_padding()
            tokenizer.no_truncation()
        self._tokenizer = tokenizer

    def embed_all(self, texts: Sequence[str]) -> list[Vector]:
        if len(texts) < _WORTH_THREADS:
            return list(map(self.embed, texts))
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(self.embed, texts))

    def embed(self, text: str) -> Vector:
        """One text at a time: an 8-bit model scales by its whole batch, so a batch would change each vector."""
        every = list(self._tokenizer.encode(text.encode("utf-8", "replace").decode()).ids)
        ids = np.array([every if len(every) <= _MOST_TOKENS else every[: _MOST_TOKENS - 1] + every[-1:]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        vector = output if output.ndim == 1 else output[0] if self._first_token else output.mean(axis=0)
        return np.asarray(vector / (np.linalg.norm(vector) or 1), np.float32)
