"""Downloads a SmolLM2 model from Hugging Face and writes it as one 8-bit GGUF file.

Usage: convert.py REPOSITORY CHAT_TEMPLATE OUTPUT

llama.cpp's own converter needs PyTorch and is not part of its conda-forge package.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download

QUANTISATION = gguf.GGMLQuantizationType.Q8_0


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def read_tensors(path):
    """Yields each tensor of a safetensors file as float32, since numpy has no bfloat16."""
    data = np.memmap(path, mode="r")
    header_size = int.from_bytes(data[:8], "little")
    header = json.loads(bytes(data[8 : 8 + header_size]))
    header.pop("__metadata__", None)
    body = data[8 + header_size :]

    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{name} is {entry['dtype']}, and only BF16 weights can be converted.")
        start, end = entry["data_offsets"]
        upper_halves = body[start:end].view(np.uint16).astype(np.uint32)
        yield name, (upper_halves << 16).view(np.float32).reshape(entry["shape"])


def interleave_rotary_pairs(weights, head_count):
    """Transformers pairs a head's first half with its second; llama.cpp pairs neighbouring rows."""
    rows, columns = weights.shape
    halves = weights.reshape(head_count, 2, rows // head_count // 2, columns)
    return halves.swapaxes(1, 2).reshape(rows, columns)


def add_architecture(writer, config):
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer, config, tokenizer):
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    types = [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    merges = [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    writer.add_token_merges(merges)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def add_weights(writer, config, path):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source_name, weights in read_tensors(path):
        name = names.get_name(source_name, try_suffixes=(".weight",))
        if name.endswith("attn_q.weight"):
            weights = interleave_rotary_pairs(weights, config["num_attention_heads"])
        if name.endswith("attn_k.weight"):
            weights = interleave_rotary_pairs(weights, config["num_key_value_heads"])

        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, QUANTISATION), raw_dtype=QUANTISATION)


def convert(repository, chat_template, output):
    files = ["config.json", "tokenizer.json", "model.safetensors"]
    folder = Path(snapshot_download(repository, allow_patterns=files))
    config = read_json(folder / "config.json")

    # An interrupted conversion must not pass for a finished one.
    unfinished = output.with_suffix(".part")
    writer = gguf.GGUFWriter(unfinished, "llama")
    writer.add_name(repository)
    add_architecture(writer, config)
    add_tokenizer(writer, config, read_json(folder / "tokenizer.json"))
    writer.add_chat_template(chat_template.read_text(encoding="utf-8"))
    add_weights(writer, config, folder / "model.safetensors")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.rename(output)


if __name__ == "__main__":
    convert(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
