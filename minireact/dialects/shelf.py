"""Find the worked examples that are shaped most like a question.

"What is twice the depth of Otter Well?" has the shape "what is OP the _ of NAME". Its topic says
little about how to answer it, and its shape says a lot.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise

from ..trace import Trace

SHOWN = 3
COMMON = 3  # a word in fewer examples than this is a topic, and no part of a shape
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
NAME = re.compile(r"(?:\b[Tt]he )?(?<!^)(?<![.?!:] )\b[A-Z][\w-]+(?: [A-Z][\w-]+)*")
WORD = re.compile(r"'s\b|[\u3400-\u9fff]|\w+(?:-[^\W\d]+)*|[-+*/×÷^%]")
# Words that mean the same count as the same.
SYNONYMS = {
    "+": "plus add added adding sum increase increased more",
    "-": "minus subtract subtracted subtracting away difference decrease decreased reduce less",
    "*": "× times multiply multiplied multiplying product",
    "/": "÷ divide divided dividing",
    "twice": "double doubled",
    "half": "halve halved",
    "triple": "tripled thrice",
    "where": "town city place birthplace",
    "when": "year date",
}
MEANING = {word: meaning for meaning, alike in SYNONYMS.items() for word in alike.split()}
LINKS = {"of", "'s", "who", "whose", "that", "born"}  # each leads from one thing to another
# A phrase that points at a thing without naming it.
ROUNDABOUT = re.compile(
    r"the (?:\w+ ){1,2}(?:in |on )?(?:where|who|whose|that|which) .*"  # the town where …
    r"|the (?:\w+ ){1,2}of name"  # the keeper of Otter Well
    r"|name 's \w+"  # Otter Well's keeper
    r"|(?<=name ).*\b(?:he|she|his|her)\b"  # Otter Well has a keeper. Where does she …
)
FILLER = set(
    "what who which how is was are were the a an of in on at to by for from does did do has have "
    "name tell me give find look up please could can you i want know called it its person".split()
)
OPERATIONS = {"+", "-", "*", "/", "^", "%", "twice", "half", "triple"}


def plan(example: Trace) -> tuple[str, ...]:
    """The tools that an example calls, in order."""
    return tuple(action.tool for step in example.steps for action in step.reply.actions)


def words(question: str) -> list[str]:
    text = re.sub(r"(?<=s)' ", "'s ", question[:1000].replace("’", "'"))
    text = re.sub(r"(?i)\b(who|what|where|when|how)'s", r"\1 is", text)
    masked = NAME.sub(" NAME ", NUMBER.sub(" 0 ", text))
    return [MEANING.get(word, word) for word in WORD.findall(masked.lower())]


def is_chained(question: list[str]) -> bool:
    """Whether it asks something about a thing that must itself be looked up first."""
    rest, found = ROUNDABOUT.subn("", " ".join(question), count=1)
    return bool(found and set(rest.split()) - FILLER and not {"0", *OPERATIONS} & set(question))


class Shelf:
    def __init__(self, bank: Sequence[Trace], own: Sequence[Trace]) -> None:
        self.examples = [*bank, *own]
        self.plans = [plan(example) for example in self.examples]
        questions = [words(example.question) for example in self.examples]
        self.asks = [SYNONYMS.keys() & question for question in questions]
        self.own_plans = list(dict.fromkeys(self.plans[len(bank) :]))
        counts = Counter(word for question in questions[: len(bank)] for word in set(question))
        self.common = {word for word, count in counts.items() if count >= COMMON} | {"0", "name"}
        self.index: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for number, example in enumerate(self.examples):
            features = self.features(questions[number])
            length = math.sqrt(sum(features.values()))
            if number >= len(bank):  # with your own tool the topic does matter: "weather", say
                topic = " ".join([example.question, *plan(example)]).replace("_", " ")
                features |= dict.fromkeys(set(words(topic)) - self.common, 20)
            for feature, weight in features.items():
                self.index[feature].append((number, weight / length))

    def features(self, plain: list[str]) -> dict[str, int]:
        """The question's words, its shape's runs of one to three, and what it mentions."""
        marks = ("OP" if w in OPERATIONS else w if w in self.common else "_" for w in plain)
        shape = ["^", *(mark for mark, _ in groupby(marks)), "$"]
        runs = [*pairwise(shape), *zip(shape, shape[1:], shape[2:], strict=False)]
        mentions = f"numbers: {'0' in shape or 'OP' in shape}, names: {'name' in shape}"
        links = f"links: {min(2, sum(word in LINKS for word in plain[1:]))}"
        weighty = {mentions: 8, links: 3, f"chained: {is_chained(plain)}": 5}
        return dict.fromkeys([*plain, *shape, *map(" ".join, runs)], 1) | weighty

    def closest(self, question: str) -> list[Trace]:
        """The best match comes last, because a model leans most on what it read last."""
        plain, scores = words(question), [0.0] * len(self.examples)
        for feature in self.features(plain):
            for number, weight in self.index.get(feature, ()):
                scores[number] += weight
        ranked = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
        # A small model blends examples that disagree, so the others must share the best one's plan.
        # Among those, the ones that ask for the same kind of thing come first.
        asked = SYNONYMS.keys() & plain
        alike = [n for n in ranked if self.plans[n] == self.plans[ranked[0]]]
        chosen = sorted(alike, key=lambda n: len(asked ^ self.asks[n]))[:SHOWN]
        # Your own tools are shown at work too, in case the question is for them after all.
        for number in ranked if self.own_plans else ():
            unseen = all(self.plans[number] != self.plans[other] for other in chosen)
            if unseen and self.plans[number] in self.own_plans and len(chosen) < 2 * SHOWN:
                chosen.append(number)
        return [self.examples[number] for number in reversed(chosen)]
