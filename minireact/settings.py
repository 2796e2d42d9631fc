"""Settings come from the environment, or else from the nearest .env file."""

import os
from collections.abc import Mapping


def sources() -> list[Mapping[str, str | None]]:
    from dotenv import dotenv_values, find_dotenv

    path = find_dotenv(usecwd=True)
    try:
        values = dotenv_values(path, encoding="utf-8-sig") if path else {}
    except UnicodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    return [os.environ, {name.upper(): value for name, value in values.items()}]


def setting(name: str, within: list[Mapping[str, str | None]] | None = None) -> str:
    """The setting's value, or "" if it has none."""
    values = ((source.get(name) or "").strip() for source in within or sources())
    return next(filter(None, values), "")
