"""The lessons in real JupyterLab, and the demo in Voila, driven through Chromium."""

from importlib.util import find_spec

import pytest
from driving import (
    button,
    command,
    free_port,
    jupyterlab,
    notebook,
    serving,
    widget,
    write_notebook,
)
from samples import HOSTILE, scripted

from minireact.course.lessons import copy_lessons

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lessons")


@pytest.fixture(scope="module")
def lab(browser, folder):
    with jupyterlab(folder) as url:
        yield lambda name, **options: notebook(browser, url, name, **options)


def test_lesson_1_from_picture_to_a_live_answer(lab, live):
    with lab("01_first_agent.ipynb", run=False) as page:
        picture = page.locator(".minireact-twin").first
        expect(picture).to_contain_text("on_start")
        command(page, "notebook:run-all-cells")
        inspector = widget(page)
        expect(picture).to_be_hidden()
        button(inspector, "Step").click()
        for words in ("Step 1 is done", "recorded", "418 metres", "Tool call", "on_end ACTION"):
            expect(inspector).to_contain_text(words)
        button(inspector, "Run").click()
        expect(inspector).to_contain_text("Answer: 836")
        button(inspector, "Back").click()
        expect(inspector).to_contain_text("Step 2 of 3, looking back")

        button(inspector, "Edit observation").click()
        expect(inspector.get_by_label("Observation")).to_have_value("836")
        inspector.get_by_label("Observation").fill("777")
        button(inspector, "Run on from here").click()
        expect(inspector).to_contain_text("Answer: 777")
        expect(inspector).to_contain_text("Final: 836")

        inspector.get_by_label("Question", exact=True).fill("What is 58 * 19?")
        inspector.get_by_label("Question", exact=True).press("Enter")
        expect(inspector).to_contain_text("Answer: 1102")
        expect(inspector).to_contain_text("local model, live")

        player = widget(page, 1)
        player.get_by_label("Your reply").fill('Action: search("Lake Tansy")')
        button(player, "Send").click()
        expect(player).to_contain_text("57 metres deep")
        command(page, "docmanager:save")

    with lab("01_first_agent.ipynb", run=False) as page:  # trusted now, and with a new kernel
        expect(page.locator(".minireact-twin").first).to_be_visible()
        assert "model not found" not in page.locator(".jp-Notebook").inner_text()


def test_stop_answers_while_the_model_stalls_and_text_stays_text(lab, folder):
    model = f"def model(messages):\n    yield {HOSTILE!r}\n    time.sleep(600)"
    imports = "import time\nfrom minireact.widgets import AgentInspector"
    write_notebook(folder / "stall.ipynb", imports, model, "AgentInspector('?', model)")
    with lab("stall.ipynb") as page:
        inspector = widget(page)
        button(inspector, "Run").dblclick()
        expect(inspector).to_contain_text("<img src=x")
        expect(inspector).to_contain_text("$5 and $6")
        button(inspector, "Stop").click()
        expect(inspector).to_contain_text("Ready")
        assert inspector.locator("img").count() == 0 and page.title() != "1"
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        page.wait_for_function(
            "getComputedStyle(document.querySelector('.minireact-live'), ':before')"
            ".content.includes('Run the cells again')"
        )


def test_the_keyboard_works_a_widget_and_never_its_cell(lab, folder):
    imports = "from minireact.widgets import AgentInspector"
    write_notebook(folder / "keys.ipynb", imports, "AgentInspector()", "1 + 1")
    with lab("keys.ipynb") as page:
        inspector = widget(page)
        button(inspector, "Step").click()
        expect(inspector).to_contain_text("Step 1 is done")
        for key in ("x", "d", "d", "m", "b", "Enter"):
            page.keyboard.press(key)
        expect(inspector).to_contain_text("Step 2 is done")
        assert page.locator(".jp-CodeCell").count() == page.locator(".jp-Cell").count() == 3

        button(inspector, "Edit observation").press("Enter")
        expect(inspector.get_by_label("Observation")).to_be_focused()
        button(inspector, "Cancel").press("Enter")
        expect(button(inspector, "Edit reply")).to_be_focused()
        inspector.get_by_label("Dialect").press("ArrowDown")
        expect(inspector.get_by_label("Dialect")).to_have_value("tags: <|ACTION_…|>")

        page.locator(".jp-InputPrompt").last.click()  # outside a widget, the shortcuts still work
        page.keyboard.press("b")
        expect(page.locator(".jp-Cell")).to_have_count(4)


def test_the_regex_lab_as_you_type(lab):
    with lab("03_regex_walkthrough.ipynb") as page:
        regex_lab = widget(page)
        pattern = regex_lab.get_by_label("Pattern", exact=True)
        expect(regex_lab.locator("option:checked")).to_have_text(["Patterns…", "Scripted replies…"])
        regex_lab.get_by_label("g: all matches").check()
        expect(regex_lab).to_contain_text("['bus 12', 'bus 40']")
        regex_lab.get_by_label("Text", exact=True).fill("🍵🍵杭州 " + "a" * 40 + "!")
        for typed, shown in [
            ("(a+)+$", "was stopped"),
            ("(杭", "Syntax error"),
            ("(杭)州", "2 to 3"),
        ]:
            pattern.fill("")
            pattern.press_sequentially(typed)
            expect(regex_lab).to_contain_text(shown)


def test_the_tag_stream_plays(lab):
    with lab("05_streaming_tags.ipynb") as page:
        stream = widget(page)
        button(stream, "Play").click()
        expect(stream).to_contain_text("The stream is closed")
        expect(stream).to_contain_text("on_end NOTE 'Is 2 < 3?'")


def test_the_demo_under_voila(browser, tmp_path):
    if not find_spec("voila"):
        pytest.skip("Voila is not installed")
    copy_lessons(tmp_path)
    port = free_port()
    arguments = ["voila", "demo.ipynb", "--no-browser", f"--port={port}", "--Voila.ip=127.0.0.1"]
    with serving(arguments, port, tmp_path) as url, browser.new_page() as page:
        page.goto(url)
        button(page, "Run").click(timeout=90_000)
        expect(page.locator(".minireact-live")).to_contain_text("Answer: 836")
        visible = page.locator("body").inner_text()
        assert "import" not in visible and "still picture" not in visible


def test_an_exported_page_steps_without_python(browser, tmp_path):
    trace = scripted(f'Thought: {HOSTILE}\nAction: calculator("6 * 7")', "Final: 四十二")
    (tmp_path / "run.html").write_text(trace.to_html())
    with browser.new_page() as page:
        page.goto((tmp_path / "run.html").as_uri())
        assert "四十二" not in page.inner_text("body") and "<img src=x" in page.inner_text("body")
        page.keyboard.press("ArrowRight")
        assert "Step 2 of 2" in page.inner_text("body") and "四十二" in page.inner_text("body")
        assert page.title() == "A question?"
