"""Scoreboard: compare set-ups, and open any failure in the inspector."""

import ipywidgets as w

from ..course.evaluation import Scores
from ..views.html import Html, bold, note, root
from ..views.scores import score_table
from .frame import Frame, bar, html, labelled
from .inspector import AgentInspector


class Scoreboard(Frame):
    def __init__(self, *scores: Scores) -> None:
        super().__init__()
        self.scores = scores
        self._failed = [(each.name, result) for each in scores for result in each.failures]
        options = [
            (f"{name}: {r.trace.question[:90]}", n) for n, (name, r) in enumerate(self._failed)
        ]
        options.insert(0, (f"Choose one of {len(options)}…", -1))
        self.failures = labelled(w.Dropdown, "Open a failure", "1 1 20em", options=options)
        self.inspector: AgentInspector | None = None
        self._verdict, self._place = html(), w.VBox()
        table = w.HTML(root(self.picture()))
        self.lay_out(table, bar(self.failures), self._problem, self._verdict, self._place)
        self.watch(self._open, self.failures)

    def _open(self) -> None:
        if self.failures.value < 0:
            return
        result = self._failed[self.failures.value][1]
        got = result.error or (result.trace.answer or "no answer")[:300]
        self._verdict.value = root(
            note("Expected ", bold(result.expected), ", but got ", bold(got))
        )
        self.inspector = AgentInspector(result.trace)
        self._place.children = [self.inspector]

    def picture(self) -> Html:
        return score_table(self.scores)
