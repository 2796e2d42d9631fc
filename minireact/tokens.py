"""A rough count of tokens, to show when no server has given the real one."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any


@lru_cache(maxsize=4096)  # every step sends the messages of the one before
def estimate_tokens(text: str) -> int:
    return len(re.findall(r"[A-Za-z]{1,7}|[^\sA-Za-z]|\n", text))


def estimate_request(messages: Iterable[dict[str, Any]]) -> int:
    texts = (f"{message['content']}{message.get('tool_calls', '')}" for message in messages)
    return sum(5 + estimate_tokens(text) for text in texts)
