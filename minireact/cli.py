"""The minireact command: lab, ask and doctor."""

import argparse
import os
import re
import sys
from pathlib import Path

from .agent import agent_loop
from .course.lessons import copy_lessons
from .dialects import DIALECTS
from .models import ModelError
from .tools import calculator, search_in
from .trace import Trace
from .views.run import outcome
from .views.step import SOURCES

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # a terminal would obey these


def say(text: str) -> None:
    printable = CONTROL.sub(lambda control: repr(control[0])[1:-1], text)
    encoding = sys.stdout.encoding or "utf-8"
    print(printable.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def ask(options: argparse.Namespace) -> int:
    tools = [search_in(options.documents), calculator] if options.documents else None
    trace = Trace(" ".join(options.question), options.dialect, options.max_steps).using(tools=tools)
    say(f"Question: {trace.question}")
    try:
        for event in agent_loop(trace):
            trace = event.trace
            if event.phase == "remember":
                step = event.step
                say(f"\nStep {len(trace.steps)} ({SOURCES[step.source]}: {step.model})")
                for line in step.lines():
                    # Indented, so that a tool's text cannot pass for a line of the run.
                    say(f"  {line.label}: {line.text}".replace("\n", "\n    | "))
    finally:
        if options.save and trace.steps:
            trace.save(options.save)
    say(f"\n{outcome(trace)}.")
    return trace.status != "answered"


def lab(folder: Path, jupyter_options: list[str]) -> int:
    folder = folder.expanduser().resolve()
    say(f"The lessons are in {folder} ({len(copy_lessons(folder))} newly copied).")
    from jupyterlab.labapp import main as jupyterlab

    os.chdir(folder)
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []  # containers
    start = "--LabApp.default_url=/lab/tree/00_start_here.ipynb"
    sys.argv = ["jupyter-lab", start, *as_root, *jupyter_options]
    return jupyterlab() or 0


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("minireact", description="Learn how a ReAct agent works.")
    commands = parser.add_subparsers(dest="command", required=True)
    words = "copy the lessons to DIR and open them; other options go to JupyterLab"
    opening = commands.add_parser("lab", help=words, description=words)
    opening.add_argument("folder", nargs="?", type=Path, default="minireact-lessons", metavar="DIR")
    asking = commands.add_parser("ask", help="print a run in the terminal")
    asking.add_argument("question", nargs="+", metavar="QUESTION")
    asking.add_argument("--dialect", choices=list(DIALECTS), default="text")
    asking.add_argument("--max-steps", type=int, default=5, metavar="N")
    asking.add_argument("--documents", metavar="DIR", help="search this folder")
    asking.add_argument("--save", metavar="FILE", help="save the trace as JSON")
    commands.add_parser("doctor", help="check the install, and fetch the model")
    return parser


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    # In `lab --port 9000`, 9000 is not the folder: JupyterLab gets all from the first option on.
    options_at = (n for n, word in enumerate(arguments) if re.match("--(?!help)", word))
    ours = next(options_at, len(arguments)) if arguments[:1] == ["lab"] else len(arguments)
    options = make_parser().parse_args(arguments[:ours])
    try:
        if options.command == "lab":
            return lab(options.folder, arguments[ours:])
        if options.command == "ask":
            return int(ask(options))
        from .course.doctor import doctor

        return int(not doctor())
    except (ModelError, ValueError, OSError) as error:
        print(f"minireact: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
