"""Fetch a model from Hugging Face, once, and import it into the private Ollama."""

import hashlib
import shutil
import subprocess
import sys
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from filelock import FileLock

from . import server
from .local import Weights
from .protocol import ModelError

# Where to say how the download is going. A widget sets this to show it in its own place.
progress_file: ContextVar[Any] = ContextVar("progress_file", default=None)

SMALL_FILES = ("config.json", "special_tokens_map.json", "tokenizer.json", "tokenizer_config.json")

# The model's own chat format, with tool calls added. Ollama learns from it how to spot a call.
MODELFILE = '''FROM .
PARAMETER stop <|im_start|>
PARAMETER stop <|im_end|>
PARAMETER repeat_penalty 1
TEMPLATE """{{- range .Messages }}<|im_start|>
{{- if eq .Role "tool" }}user
Observation: {{ .Content }}
{{- else }}{{ .Role }}
{{ .Content }}
{{- if and (eq .Role "system") $.Tools }}
Write a call as <tool_call>{"name": name, "arguments": object}</tool_call>
{{- end }}
{{- if .ToolCalls }}{{ range .ToolCalls }}
<tool_call>{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}</tool_call>
{{- end }}{{ end }}
{{- end }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
'''


def is_installed(name: str) -> bool:
    library = server.home() / "models" / "manifests" / "registry.ollama.ai" / "library"
    return (library / name / "latest").is_file()


def ensure_model(name: str, weights: Weights) -> None:
    if is_installed(name):
        return
    server.find_ollama()  # before a long download, not after
    home = server.home()
    report = progress_file.get() or sys.stderr
    megabytes = weights.size // 10**6
    print(f"Fetching {name} ({megabytes:,} MB) from Hugging Face. This happens once.", file=report)
    with FileLock(home / "install.lock"):
        if is_installed(name):  # another notebook got there first
            return
        folder = home / "downloads" / name
        try:
            download(f"HuggingFaceTB/{name}", weights, folder, report)
        except Exception as error:
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise ModelError(
                f"The download of {name} stopped ({cause}): check the network and the free disk "
                "space, then try again, and it will go on from where it was."
            ) from None
        print("Preparing the model. This takes a few seconds.", file=report)
        (folder / "Modelfile").write_text(MODELFILE, encoding="utf-8")
        # 8-bit weights are half the size and half as fast again.
        command = [server.find_ollama(), "create", name, "--quantize", "q8_0"]
        env = server.environment(home, server.start())
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True)
        if done.returncode:
            said = done.stderr.decode(errors="replace").rpartition("Error: ")[2].strip()[-200:]
            raise ModelError(f"Ollama could not import {name} ({said}): run `minireact doctor`.")
        shutil.rmtree(folder)


def download(repository: str, weights: Weights, folder: Path, report: Any) -> None:
    from huggingface_hub import get_session, hf_hub_download, hf_hub_url
    from huggingface_hub.utils import disable_progress_bars
    from tqdm import tqdm

    with disable_progress_bars():
        for name in SMALL_FILES:
            hf_hub_download(repository, name, revision=weights.revision, local_dir=folder)
    # hf_hub_download starts an interrupted file again from nothing, which poor Wi-Fi cannot afford.
    path = folder / "model.safetensors"
    url = hf_hub_url(repository, path.name, revision=weights.revision)
    with path.open("ab") as file:
        if file.tell() < weights.size:
            headers = {"Range": f"bytes={file.tell()}-"}
            with get_session().stream("GET", url, headers=headers, timeout=60) as response:
                response.raise_for_status()
                if response.status_code != 206:  # the server sent the whole file
                    file.truncate(file.seek(0))
                bar = {"unit": "B", "unit_scale": True, "ncols": 70, "file": report}
                with tqdm(total=weights.size, initial=file.tell(), **bar) as progress:
                    for block in response.iter_bytes():
                        progress.update(file.write(block))
    with path.open("rb") as saved:
        intact = hashlib.file_digest(saved, "sha256").hexdigest() == weights.sha256
    if not intact:
        path.unlink()
        raise OSError(0, "the file arrived damaged and was removed")
