"""A sentence-transformers model on ONNX Runtime."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from studiobay_engine.files.writing import sha256_of

_MOST_TOKENS = 256
_MOST_THREADS = 4
"""Texts this short gain nothing from more."""


class Encoder:
    def __init__(self, network: Path, tokenizer: Path, cores: int) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.digest = sha256_of(network) + sha256_of(tokenizer)
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(cores, _MOST_THREADS)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # ffmpeg may want those cores.
        # Its fallback to another provider prints to standard output.
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"], enable_fallback=False)
        self._inputs = [given.name for given in self._session.get_inputs()]
        self.width = len(self.vector("A model of another kind fails here, and not in a search."))

    def vector(self, text: str) -> NDArray[np.float32]:
        """The mean of its tokens' vectors."""
        return _unit(self._each_token(text).mean(axis=0))

    def token_vectors(self, text: str) -> NDArray[np.float32]:
        """Without those of the marks that open and close it, unless it has no other."""
        each = self._each_token(text)
        return _unit(each[1:-1] if len(each) > 2 else each)

    def _each_token(self, text: str) -> NDArray[np.float32]:
        """Batches are no faster on a CPU, since they need padding."""
        tokens = self._tokenizer.encode(text.encode(errors="replace").decode())
        known = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        (each,) = self._session.run(None, {name: np.array([known[name]], np.int64) for name in self._inputs})[0]
        return np.asarray(each, np.float32)


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)
