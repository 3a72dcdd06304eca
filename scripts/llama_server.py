"""Serve SmolLM2-135M with llama.cpp on loopback: a real OpenAI-compatible server that needs no key.

    python scripts/llama_server.py --port 8080       serve until interrupted
    python scripts/llama_server.py -- pytest ...     serve on a free port while a command runs, with LLAMA_URL set

`llama-server` is taken from PATH, or else installed from conda-forge with micromamba. Needs the `llama` extra.
"""

import argparse
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import gguf
import numpy as np
import safetensors
from huggingface_hub import snapshot_download

from groundtrace.judges.cache import cache_home

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ALIAS = "smollm2"
FOLDER = cache_home() / "llama.cpp"
START_SECONDS = 180


def find_server() -> str:
    installed = FOLDER / "env" / "bin" / "llama-server"
    if found := shutil.which("llama-server") or shutil.which(installed):
        return str(found)
    if not shutil.which("micromamba"):
        sys.exit("llama-server is not on PATH. Install llama.cpp, or install micromamba so that this script can.")
    create = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(FOLDER / "env"), "--channel", "conda-forge"]
    subprocess.run([*create, "llama.cpp=*=cpu*"], check=True, stdout=sys.stderr)
    return str(installed)


def find_model() -> Path:
    path = FOLDER / f"{ALIAS}-q8.gguf"
    if not path.exists():
        files = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
        part = path.with_suffix(f".{os.getpid()}.part")
        convert(Path(snapshot_download(MODEL, allow_patterns=files)), part)
        part.replace(path)
    return path


def convert(source: Path, target: Path) -> None:
    """Write a Llama checkpoint as GGUF. llama.cpp's own converter is not in its packages."""
    config = json.loads((source / "config.json").read_text("utf-8"))
    heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(kv_heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(float(config["rope_theta"]))
    add_vocabulary(writer, source)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in safetensors.deserialize((source / "model.safetensors").read_bytes()):
        widened = gguf.dequantize(np.frombuffer(stored["data"], np.uint8), gguf.GGMLQuantizationType[stored["dtype"]])
        tensor = widened.reshape(stored["shape"])
        if rotated_heads := {"q_proj": heads, "k_proj": kv_heads}.get(name.split(".")[-2]):
            # transformers rotates the two halves of a head against each other; llama.cpp rotates adjacent pairs.
            tensor = tensor.reshape(rotated_heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        # With conda-forge's build, 8-bit weights generate four times as fast as float16.
        kind = gguf.GGMLQuantizationType.Q8_0 if tensor.ndim > 1 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_vocabulary(writer: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_text("utf-8"))
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)


def free_port(wanted: int) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", wanted))
        except OSError:
            sys.exit(f"port {wanted} is in use; choose another with --port, or PORT= for make")
        return int(probe.getsockname()[1])


def wait_until_ready(server: subprocess.Popen[bytes], port: int, log: Path) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(f"http://127.0.0.1:{port}/health", timeout=5).close()
            return
        except OSError:
            time.sleep(0.2)
    sys.exit(f"llama-server did not start:\n{log.read_text(errors='replace')[-2000:]}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("command", nargs="*")
    arguments = parser.parse_args()

    FOLDER.mkdir(parents=True, exist_ok=True)
    start = [find_server(), "--model", str(find_model()), "--alias", ALIAS, "--jinja", "--offline", "--no-webui"]
    port = free_port(arguments.port)
    start += ["--host", "127.0.0.1", "--port", str(port), "--ctx-size", "8192", "--parallel", "1"]
    log, url = FOLDER / f"server-{port}.log", f"http://127.0.0.1:{port}/v1"
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with log.open("wb") as output:
        server = subprocess.Popen([*start, "--threads", str(arguments.threads)], stdout=output, stderr=output)
    try:
        wait_until_ready(server, port, log)
        print(f"{MODEL} is served as {ALIAS} at {url} (log: {log})", file=sys.stderr)
        if arguments.command:
            return subprocess.run(arguments.command, env=os.environ | {"LLAMA_URL": url}).returncode
        return server.wait()
    except KeyboardInterrupt:
        return 130
    finally:
        server.kill()
        server.wait()
        log.unlink()


if __name__ == "__main__":
    sys.exit(main())
