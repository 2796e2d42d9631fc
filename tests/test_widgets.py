"""The widgets' behaviour, without a browser."""

import random
import re
import threading
import time
from html.parser import HTMLParser

import pytest
from loopback import as_json, stream
from samples import HOSTILE, long_run, scripted

from minireact import ModelError, ScriptedModel, calculator
from minireact.course import evaluate
from minireact.regexes.pieces import pieces
from minireact.regexes.sandbox import GAVE_UP
from minireact.views.source import PHASES, loop_pane
from minireact.walkthrough import PATTERNS
from minireact.widgets import AgentInspector, RegexLab, Scoreboard, TagStream
from minireact.widgets.tag_stream import PRESETS

SUM = 'Thought: Add.\nAction: calculator("2 + 3")'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def drawn(widget):
    """All the HTML that a widget and its children hold."""
    own = widget.value if type(widget).__name__ == "HTML" else ""
    return own + "".join(map(drawn, getattr(widget, "children", ())))


def text_of(widget):
    return Page(drawn(widget)).text


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def test_going_back_and_forward_asks_nothing_again():
    asked = []

    def model(messages):
        asked.append(messages)
        return SUM if len(asked) == 1 else "Final: 5"

    inspector = AgentInspector("2 + 3?", model).run().wait()
    assert "Answered in 2 steps" in text_of(inspector)
    assert "looking back" in text_of(inspector.back()) and "Final" not in text_of(inspector)
    assert inspector.step().step().wait().trace.answer == "5" and len(asked) == 2
    assert inspector.reset().trace.steps == ()


def test_stop_answers_at_once_and_late_tokens_run_no_tool():
    release, finished, ran = threading.Event(), threading.Event(), []

    def stalling(messages):
        try:
            yield "Thought: partial"
            release.wait(30)
            yield "\nAction: launch()"
        finally:
            finished.set()

    def launch():
        ran.append(True)

    inspector = AgentInspector("?", stalling, [launch]).run().run()
    assert eventually(lambda: "partial" in text_of(inspector))
    assert "Ready" in text_of(inspector.stop())
    release.set()
    assert finished.wait(30) and inspector.wait().trace.steps == () and not ran


def test_a_failure_is_drawn_and_the_steps_stay():
    inspector = AgentInspector("?", ScriptedModel([SUM])).run()
    with pytest.raises(ModelError):
        inspector.wait()
    assert "no reply number 2" in text_of(inspector.draw()) and len(inspector.trace.steps) == 1


def test_a_new_question_or_dialect_starts_a_new_run():
    inspector = AgentInspector("One?", ScriptedModel(["Final: 1"])).run().wait()
    inspector.question.value = "Two?"
    assert inspector.step().wait().trace.history == "Question: Two?\nFinal: 1\n"
    inspector.dialect.value = "tags"
    assert (inspector.trace.dialect, inspector.trace.steps) == ("tags", ())


def test_reset_keeps_the_nonce_of_a_given_run():
    trace = scripted("<|FINAL_k7|>4<|FINAL_END_k7|>", dialect="tags", nonce="k7")
    assert AgentInspector(trace).reset().run().wait().trace.answer == "4"


def test_a_fork_stands_beside_its_original():
    inspector = AgentInspector(scripted(SUM, "Final: 5"))
    inspector.drawers.edit("observation")
    inspector.drawers.editor.value = "six"
    inspector.drawers.fork()
    inspector.drawers.fork()  # a double click
    inspector.wait()
    assert [run.steps[0].observation for run in inspector.player.runs] == ["5", "six"]
    assert "youObservation: six" in text_of(inspector) and "Original" in text_of(inspector)


def test_you_are_the_model():
    inspector = AgentInspector("2 + 3?", play=True).run().wait()
    assert inspector.trace.steps == () and "You are a ReAct agent" in text_of(inspector)
    inspector.reply_with("Hm").wait().reply_with(SUM).wait().reply_with("Final: 5").wait()
    assert [step.source for step in inspector.trace.steps] == ["learner"] * 3
    assert inspector.trace.steps[1].observation == inspector.trace.answer == "5"


def test_a_saved_trace_opens(tmp_path):
    long_run(200).save(tmp_path / "run.json")
    inspector = AgentInspector(tmp_path / "run.json").go_to(150)
    assert 'calculator("149 + 1")' in text_of(inspector) and len(drawn(inspector)) < 40_000


def test_a_saved_trace_with_its_own_tools_asks_for_them_to_go_on(tmp_path):
    scripted(SUM, "Final: 5", tools=[calculator]).save(tmp_path / "run.json")
    inspector = AgentInspector(tmp_path / "run.json", ScriptedModel([SUM, "Final: 5"]))
    with pytest.raises(ValueError, match="own tools"):
        inspector.reset().run().wait()
    inspector.question.value = "Another question?"
    assert inspector.run().wait().trace.answer == "5"


def test_a_choice_made_while_another_thread_draws_is_not_lost():
    inspector = AgentInspector("?", ScriptedModel([SUM]))
    with inspector.quietly():
        learner = threading.Thread(target=setattr, args=(inspector.dialect, "value", "tags"))
        learner.start()
        learner.join()
    assert inspector.trace.dialect == "tags"


def test_the_picker_lists_the_servers_models(chat_server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", chat_server.url)
    chat_server.responses = [as_json({"data": [{"id": "big"}]}), stream("Final: 7")]
    inspector = AgentInspector("?", models={"parrot": lambda messages: "Final: squawk"})
    assert eventually(lambda: "Server: big" in inspector.model.options)
    for choice, answer in [("Server: big", "7"), ("Yours: parrot", "squawk")]:
        inspector.model.value = choice
        assert inspector.run().wait().trace.answer == answer


@pytest.mark.parametrize(
    ("phase", "line"), [*zip(PHASES, ["Stream(", ".parse(", ".run(", ".add("], strict=True)]
)
def test_each_phase_lights_its_own_lines(phase, line):
    lit = "".join(re.findall(r"▶[^▶]*?</div>", loop_pane(phase)))
    assert line in lit and lit.count("yield") == 1


@pytest.mark.parametrize(
    ("phase", "made"),
    [*zip(PHASES, [SUM, "action: calculator", "act5", "Observation: 5"], strict=True)],
)
def test_each_phase_shows_what_it_made(phase, made):
    drawers = AgentInspector(scripted(SUM, "Final: 5")).drawers
    drawers.code.value, drawers.phase.value = True, phase
    assert made in text_of(drawers.source_place)


def test_no_text_becomes_markup():
    def page():
        return HOSTILE

    replies = [f"Thought: {HOSTILE}\nAction: page()", HOSTILE, f"Final: {HOSTILE}"]
    trace = scripted(*replies, question=HOSTILE, tools=[page])
    inspector = AgentInspector(trace)
    inspector.drawers.messages.value = inspector.drawers.code.value = True
    scores = evaluate([(HOSTILE, "wrong")], HOSTILE, model=ScriptedModel(replies[2:]))
    board = Scoreboard(scores)
    board.failures.value = 0
    stream = TagStream(f"<|NOTE_k7|>{HOSTILE}<|NOTE_END_k7|>", chunk_size=40).go_to(99)
    widgets = [board, stream, RegexLab("(<img).*", HOSTILE), RegexLab("<img(", HOSTILE)]
    views = [*map(drawn, widgets), *(drawn(inspector.go_to(n)) for n in (1, 2, 3))]
    for html in [*views, trace._repr_html_(), trace.to_html().split("<script>\n")[0]]:
        parsed = Page(html)
        assert not parsed.tags & {"img", "script"} and "<img" in parsed.text and html.encode()


def test_the_lab_places_groups_and_look_aheads_after_emoji():
    trial = RegexLab(r"(?=杭)(.)(?=州\1)", "🍵🍵杭州杭").trial
    assert trial.python["spans"] == [[[2, 3], [2, 3]]]
    assert trial.python["seen"] == [[2, 3], [3, 5]]
    assert "index: 4" in trial.javascript["result"]


def test_the_lab_shows_how_far_a_match_got_and_where_a_pattern_is_wrong():
    failed = text_of(RegexLab(PATTERNS["Action call"], "Action: search('x')"))
    assert 'as far as position 15, then wanted "' in failed
    in_a_look = text_of(RegexLab(PATTERNS["Thought, up to Action"], "Thought: Hm.\nActon: x"))
    assert "wanted ion: and met 'on: x'" in in_a_look
    assert "at position 2 of the pattern" in text_of(RegexLab("ab(c", "abc"))


@pytest.mark.parametrize("pattern", ["(a+)+$", "(?:(?:(?:a?){9999}){9999}){9999}b"])
def test_a_runaway_pattern_is_stopped_and_the_lab_goes_on(pattern):
    lab = RegexLab(pattern, "a" * 50 + "!")
    assert lab.trial.python["error"] == GAVE_UP
    lab.pattern.value = "a!"
    assert eventually(lambda: "49 to 51" in text_of(lab))


def test_any_pattern_falls_into_pieces():
    rng = random.Random(5)
    for _ in range(3000):
        pattern = "".join(rng.choices(r"ab\()[]{}1,?*+|^$.=!<>P:#" + "\n", k=10))
        assert "".join(piece.text for piece in pieces(pattern)) == pattern
    meanings = " ".join(piece.meaning for piece in pieces(PATTERNS["Thought, up to Action"]))
    assert all(words in meanings for words in ("any character at all", "lazy", "not consumed"))


def test_a_step_opens_in_the_lab_with_the_match_that_it_had():
    inspector = AgentInspector(scripted(SUM, "Final: 5"))
    inspector.drawers.open_lab()
    trial = inspector.drawers.lab.wait().trial
    call = next(m for m in inspector.trace.steps[0].reply.matches if m.name == "Tool call")
    assert (trial.text, trial.pattern) == (SUM, call.pattern)
    assert tuple(trial.python["spans"][0][0]) == call.span


def test_tag_stream_presets():
    def ends(name):
        return [event.text for event in TagStream(PRESETS[name]).events if event.kind == "end"]

    assert ends("A wrong nonce") == ["real"]
    assert ends("Nesting") == ["outer <|CODE_k7|>inner<|CODE_END_k7|> outer"]
    assert "closed=False" in text_of(TagStream(PRESETS["An unclosed block"]).go_to(99))
    assert "Held back: '<|NO'" in text_of(TagStream().step().step())
