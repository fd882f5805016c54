"""Two small public models, converted to GGUF and served by llama.cpp. They need the `real-model` dependency group."""

import json
import socket
import subprocess
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.plugins.installation import wait_for

CHAT, EMBEDDING = "HuggingFaceTB/SmolLM2-135M-Instruct", "sentence-transformers/all-MiniLM-L6-v2"


def fetched(model, name):
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(model, name))


def tokenizer(model=CHAT):
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(fetched(model, "tokenizer.json")))


def settings_of(model, name):
    return json.loads(fetched(model, name).read_text())


def convert(model, path):
    import gguf
    import ml_dtypes  # noqa: F401  It teaches NumPy bfloat16.
    from safetensors.numpy import load_file

    config, words = settings_of(model, "config.json"), tokenizer(model)
    architecture, describe = (gguf.MODEL_ARCH.LLAMA, _llama) if model == CHAT else (gguf.MODEL_ARCH.BERT, _bert)
    writer = gguf.GGUFWriter(path, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    tokens, special = [words.id_to_token(n) for n in range(config["vocab_size"])], words.get_added_tokens_decoder()
    writer.add_token_types(
        [gguf.TokenType.CONTROL if n in special else gguf.TokenType.NORMAL for n in range(len(tokens))]
    )
    describe(writer, config, tokens, special)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    for name, tensor in load_file(fetched(model, "model.safetensors")).items():
        if name.startswith("pooler.") or name.endswith("position_ids"):
            continue
        values, target = tensor.astype("float32"), names.get_name(name, try_suffixes=(".weight", ".bias"))
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring pairs of a head's dimensions, where Transformers pairs its two halves.
            size = config["hidden_size"] // config["num_attention_heads"]
            values = values.reshape(-1, 2, size // 2, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        if model == CHAT and values.ndim == 2:
            eight_bit = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(target, gguf.quantize(values, eight_bit), raw_dtype=eight_bit)
        else:
            writer.add_tensor(target, values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _llama(writer, config, tokens, special):
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    merges = settings_of(CHAT, "tokenizer.json")["model"]["merges"]
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(settings_of(CHAT, "tokenizer_config.json")["chat_template"])


def _bert(writer, config, tokens, special):
    import gguf

    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_tokenizer_model("bert")
    # WordPiece marks the pieces that continue a word, and llama.cpp those that begin one.
    writer.add_token_list(
        [
            token if n in special else token[2:] if token.startswith("##") else f"▁{token}"
            for n, token in enumerate(tokens)
        ]
    )


@contextmanager
def served(program, model, folder, *options):
    """The base URL of a llama-server on loopback."""
    convert(model, weights := folder / "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "--model", weights, "--host", "127.0.0.1", "--port", str(port), "--threads", "1", *options]

    def ready():
        assert process.poll() is None, (folder / "log").read_text()
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health") as reply:
            return reply.status == 200

    with (folder / "log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            wait_for(ready, what="llama-server")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
