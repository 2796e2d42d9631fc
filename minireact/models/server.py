"""One private Ollama server, shared by all of a user's notebooks.

The first notebook that needs it starts a keeper: a process of its own that runs Ollama, and
stops it when nobody has used it for a while.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout
from platformdirs import user_data_path

from ..settings import setting
from ..storage import write_atomically
from .local import CONTEXT
from .protocol import ModelError

IDLE_SECONDS = 600  # no shorter than the longest request


def home() -> Path:
    folder = Path(setting("MINIREACT_HOME") or user_data_path("minireact")).expanduser().resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def find_ollama() -> str:
    # A kernel is often started without its environment's programs on the PATH.
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    # The environment only: a .env that came with someone's files must not choose a program to run.
    if program := shutil.which(os.environ.get("MINIREACT_OLLAMA") or "ollama", path=path):
        return program
    raise ModelError(
        "This needs the live model, and Ollama, which runs it, is not installed: run "
        "`conda install -c conda-forge ollama` or get it from ollama.com, then try again. "
        "The lessons' recorded questions work without it."
    )


def environment(folder: Path, address: str) -> dict[str, str]:
    """Settings that keep this server apart from a user's own Ollama, and from the network."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("OLLAMA_", "OPENAI_"))}
    return kept | {
        "HOME": str(folder),  # Ollama keeps files in ~/.ollama
        "USERPROFILE": str(folder),
        "OLLAMA_MODELS": str(folder / "models"),
        "OLLAMA_HOST": address,
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_CONTEXT_LENGTH": str(CONTEXT),
        "OLLAMA_KEEP_ALIVE": "-1",
        # The older engine splits " *" and " -" into tokens that these models never saw.
        "OLLAMA_NEW_ENGINE": "1",
    }


def start() -> str:
    """The server's address, as host:port. Starts it if need be, and counts as a use."""
    folder, program = home(), find_ollama()
    with FileLock(folder / "start.lock"):
        (folder / "last-used").touch()
        if address := running(folder):
            return address
        idle = setting("MINIREACT_IDLE_SECONDS") or str(IDLE_SECONDS)
        keep = f"import sys; from {__name__} import keep; keep(*sys.argv[1:])"
        with (folder / "server.log").open("w") as log:
            keeper = psutil.Popen(
                [sys.executable, "-c", keep, str(folder), program, idle],
                cwd=Path(__file__).parents[2],  # where this package is, installed or not
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # it outlives this kernel, and ignores its interrupts
            )
        threading.Thread(target=keeper.wait, daemon=True).start()
        deadline = time.monotonic() + 60
        while keeper.poll() is None and time.monotonic() < deadline:
            if address := running(folder):
                return address
            time.sleep(0.05)
    raise ModelError(f"Ollama did not start: see {folder / 'server.log'} for the reason.")


def running(folder: Path) -> str | None:
    """The address, if the keeper is alive and its Ollama is listening."""
    with suppress(OSError, ValueError, psutil.Error):
        state = json.loads((folder / "server.json").read_bytes())
        if _process(state["keeper"]) and _process(state["ollama"]):
            socket.create_connection(("127.0.0.1", state["port"]), timeout=5).close()
            return f"127.0.0.1:{state['port']}"
    return None


def stop(folder: Path) -> None:
    """End the Ollama that was started for this folder. Its keeper then ends by itself."""
    with suppress(OSError, ValueError, psutil.Error):
        if ollama := _process(json.loads((folder / "server.json").read_bytes())["ollama"]):
            family = [ollama, *ollama.children(recursive=True)]
            ollama.terminate()
            for straggler in psutil.wait_procs(family, timeout=5)[1]:
                straggler.kill()


def _process(identity: list[float]) -> psutil.Process | None:
    """Process ids are reused, so the start time has to agree too."""
    process = psutil.Process(int(identity[0]))
    same = abs(process.create_time() - identity[1]) < 2
    return process if same and process.status() != psutil.STATUS_ZOMBIE else None


def keep(place: str, program: str, idle_seconds: str) -> None:
    """The keeper's whole life."""
    folder, idle = Path(place), float(idle_seconds)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    stop(folder)  # one that was left behind when its keeper was killed
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    ollama = psutil.Popen([program, "serve"], env=environment(folder, f"127.0.0.1:{port}"))
    try:
        state = {"keeper": psutil.Process(), "ollama": ollama}
        identities = {name: [process.pid, process.create_time()] for name, process in state.items()}
        write_atomically(folder / "server.json", json.dumps({"port": port, **identities}))
        used = folder / "last-used"
        while ollama.poll() is None:
            time.sleep(0.5)
            with suppress(Timeout), FileLock(folder / "start.lock", timeout=0):
                if time.time() - used.stat().st_mtime > idle:
                    return stop(folder)
    finally:
        ollama.terminate()
