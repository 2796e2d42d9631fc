"""A progress bar that suits where it runs, and leaves nothing behind."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(total: int, label: str) -> Iterator[Callable[[], object]]:
    from tqdm.auto import tqdm

    # A run from recordings ends within the delay, so a lesson's outputs stay the same.
    quiet = not ("ipykernel" in sys.modules or sys.stderr.isatty())
    with tqdm(total=total, desc=label, unit="question", leave=False, delay=2, disable=quiet) as bar:
        yield bar.update
