"""Real speech models, small enough for tests. They are downloaded once and kept outside the repository.

Whisper is OpenAI's own, converted here to CTranslate2's format without torch.
"""

import json
import shutil
import tempfile
from functools import cache
from pathlib import Path

import platformdirs
import pytest

from studiobay_activities.speech.search.download import FILES
from studiobay_activities.speech.search.model import SearchModel
from studiobay_activities.speech.settings import SearchSettings

PIPER_VOICE = "en_US-ljspeech-medium"


def needs_speech_libraries():
    pytest.importorskip("faster_whisper", reason="make install-speech")


def search_model():
    """The folder of the model that `search_footage` has by default."""
    for library in ("onnxruntime", "tokenizers"):
        pytest.importorskip(library, reason="make install-speech")
    model = SearchModel(SearchSettings(), Path(), cores=1)
    if model.files() is None:
        from huggingface_hub import hf_hub_download

        for name in FILES:
            hf_hub_download(model.settings.model, name)
    return model.files()[-1].parent


def tiny_whisper():
    needs_speech_libraries()
    return converted_whisper("tiny")


@cache
def converted_whisper(size):
    """The folder of `openai/whisper-SIZE`. Tests use only `tiny`; larger ones are for benchmarks."""
    folder = platformdirs.user_cache_path("studiobay-tests", ensure_exists=True) / f"whisper-{size}"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            converted = Path(scratch, "model")
            converted.mkdir()
            _convert(f"openai/whisper-{size}", converted)
            if not folder.exists():
                converted.rename(folder)
    return folder


def _convert(repository, folder):
    from ctranslate2.specs import WhisperSpec
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    def fetched(name):
        return Path(hf_hub_download(repository, name))

    shape, generation = (json.loads(fetched(name).read_text()) for name in ("config.json", "generation_config.json"))
    spec = WhisperSpec(
        *(shape[f"{half}_{n}"] for half in ("encoder", "decoder") for n in ("layers", "attention_heads"))
    )
    _fill(spec, dict(_weights(fetched("model.safetensors").read_bytes())))

    tokenizer = Tokenizer.from_file(str(shutil.copyfile(fetched("tokenizer.json"), folder / "tokenizer.json")))
    spec.register_vocabulary([tokenizer.id_to_token(id) for id in range(shape["vocab_size"])])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))


def _weights(safetensors):
    """The format is a length, a JSON table of contents of that length, and the arrays."""
    import numpy as np

    data = 8 + int.from_bytes(safetensors[:8], "little")
    for name, entry in json.loads(safetensors[8:data]).items():
        if name != "__metadata__":
            content = safetensors[slice(*(data + offset for offset in entry["data_offsets"]))]
            array = np.frombuffer(content, {"F32": "<f4", "F16": "<f2"}[entry["dtype"]]).reshape(entry["shape"])
            yield name.removeprefix("model."), array.copy()


def _fill(spec, weights):
    import numpy as np

    def dense(target, *names):
        matrices = [weights[f"{name}.weight"] for name in names]
        biases = [
            weights.get(f"{name}.bias", np.zeros(len(m), m.dtype)) for name, m in zip(names, matrices, strict=True)
        ]
        target.weight, target.bias = np.concatenate(matrices), np.concatenate(biases)

    def norm(target, name):
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(target, name, *fused):
        norm(target.layer_norm, f"{name}_layer_norm")
        for linear, parts in zip(target.linear, (*fused, ["out"]), strict=True):
            dense(linear, *(f"{name}.{part}_proj" for part in parts))

    dense(spec.encoder.conv1, "encoder.conv1")
    dense(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    for side, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(half.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(half.layer):
            name = f"{side}.layers.{index}"
            attention(layer.self_attention, f"{name}.self_attn", "qkv")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "kv")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            dense(layer.ffn.linear_0, f"{name}.fc1")
            dense(layer.ffn.linear_1, f"{name}.fc2")
