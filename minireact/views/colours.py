"""Colours are see-through tints, so that they suit both the light and the dark theme."""

BLUE, ORANGE, GREEN, PINK = "0,114,220", "230,140,0", "0,160,110", "210,80,170"
TEAL, OLIVE, RED, GREY = "0,170,200", "160,160,0", "225,60,50", "128,128,128"
GROUP_COLOURS = (ORANGE, GREEN, PINK, TEAL, OLIVE, BLUE)


def tint(colour: str, strength: float = 0.16) -> str:
    return f"background-color:rgba({colour},{strength})"


def group_style(number: int) -> str:
    return tint(GROUP_COLOURS[(number - 1) % len(GROUP_COLOURS)], 0.4)
