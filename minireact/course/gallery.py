"""Scripted replies, each with a fault of a kind that real models show."""

ITINERARY = """Thought: 用户想在杭州过一个周末。我已经知道足够的信息，不需要调用工具。
Action: Finish[杭州两日游 🍵]
## 第一天
- **上午**：沿苏堤散步，看西湖
- **下午**：去龙井村喝茶
## 第二天
- **上午**：灵隐寺
- **晚上**：河坊街吃小吃"""

GALLERY = {
    "clean": 'Thought: I need the height of Gull Tower.\nAction: search("Gull Tower")',
    "invented Observation": (
        'Thought: I need the height of Gull Tower.\nAction: search("Gull Tower")\n'
        "Observation: Gull Tower is 300 metres tall.\nFinal: 300 metres"
    ),
    "cut answer": "Thought: I know.\nFinal: Two facts:\n1. It is 73 m.\n2. It has 296 steps.",
    "bold labels": '**Thought:** I should look it up.\n**Action:** search("Gull Tower")',
    "full-width colons": 'Thought：我要查一下。\nAction：search("Gull Tower")',
    "think block": (
        "<think>\nI could just guess.\nFinal: 100 metres\nNo, I should check.\n</think>\n"
        'Action: search("Gull Tower")'
    ),
    "single quotes": "Thought: I should look it up.\nAction: search('Gull Tower')",
    "two calls on a line": 'Action: search("Gull Tower") and then search("Heron Bridge")',
    "no label": "Let me look up Gull Tower for you.",
    "Chinese Finish": ITINERARY,
}
