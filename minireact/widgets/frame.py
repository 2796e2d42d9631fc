"""What every widget needs: a picture for when there is no kernel, and errors that can be seen."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets as w
from IPython.display import display

from ..views.colours import GREY, RED
from ..views.html import Html, bold, callout, root

STILL = "This is a still picture. Run the cell (Shift+Enter) to get the buttons."
INTERVAL = 0.05  # seconds between updates; many more and Jupyter drops some, perhaps the last

STYLE = Html("""<style>
.minireact-live { --jp-widgets-font-size: 1.05em; --jp-widgets-inline-height: 2.3em }
.minireact-live :is(.widget-dropdown, .widget-checkbox, .widget-slider) { margin-left: 10px }
.minireact-live .widget-html-content { line-height: normal; min-width: 0 }
.minireact-live .jupyter-button { font-size: 1em; border-radius: 6px }
.minireact-live .jupyter-button.mod-primary { background: #0b62c4; color: white }
.minireact-live .jupyter-button.mod-active { box-shadow: inset 0 0 0 2px; font-weight: bold }
.minireact-live :is(button, select, input):focus-visible { outline: 3px solid #2b8cf0 !important }
.minireact-live .minireact-code :is(input, textarea) { font-family: var(--jp-code-font-family) }
.minireact-live .minireact-idle { opacity: 0.5; cursor: not-allowed }
.minireact-live .jupyter-widgets-disconnected::before { display: none }
.minireact-live.jupyter-widgets-disconnected::before {
  content: "The kernel has restarted. Run the cells again."; font: bold 1.1em sans-serif }
.minireact-large { font-size: clamp(17px, 1.28vw, 28px) }
</style>""")

# A reopened notebook has the picture and a dead widget. A running one has both, alive.
TWIN_STYLE = """<style>
.jp-OutputArea:has(.minireact-live) .jp-OutputArea-child:has(.minireact-twin),
.jp-OutputArea-child:has(+ .jp-OutputArea-child .minireact-twin):not(:has(.minireact-live))
{ display: none }
</style>"""

# To JupyterLab a key on a button is a command for the cell: x cuts it, and dd deletes it.
KEY_GUARD = """<script>
window.minireactKeys ??= event => {
  const {key, target, ctrlKey, metaKey, shiftKey} = event;
  const forJupyter = ctrlKey || metaKey || key == "Escape" || (shiftKey && key == "Enter");
  if (target.closest?.(".minireact-live"))
    target.toggleAttribute("data-lm-suppress-shortcuts", !forJupyter);
};
addEventListener("keydown", minireactKeys, true);
</script>"""


class Frame(w.VBox):
    """A widget that is displayed with a static twin. Subclasses supply `picture`."""

    def __init__(self) -> None:
        super().__init__(layout={"width": "100%"})
        self.add_class("minireact-live")
        self._problem = html()
        self._thread = threading.local()

    def lay_out(self, *children: w.Widget) -> None:
        self.children = (w.HTML(STYLE, layout={"display": "none"}), *children)

    def picture(self) -> Html:
        raise NotImplementedError

    def _ipython_display_(self) -> None:
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        display({"application/vnd.jupyter.widget-view+json": view, "text/plain": ""}, raw=True)
        twin = root(callout(GREY, STILL), self.picture())
        page = f'{TWIN_STYLE}{KEY_GUARD}<div class="minireact-twin">{twin}</div>'
        display({"text/html": page, "text/plain": f"<{type(self).__name__}>"}, raw=True)

    def guarded(self, action: Callable[[], object]) -> Callable[..., None]:
        """Jupyter hides an exception in a click's callback, so it is drawn here."""

        def callback(*_: object) -> None:
            self._problem.value = ""
            try:
                action()
            except Exception as error:
                self._problem.value = root(problem(error))

        return callback

    def button(self, label: str, tip: str, action: Callable[[], object], **more: Any) -> w.Button:
        button = w.Button(description=label, tooltip=tip, layout={"width": "auto"}, **more)
        button.on_click(self.guarded(action))
        return button

    def watch(self, action: Callable[[], object], *controls: w.Widget) -> None:
        """Call `action` when a control's value changes, unless it was set `quietly`."""

        def changed(_: object) -> None:
            if not getattr(self._thread, "quiet", False):
                self.guarded(action)()

        for control in controls:
            control.observe(changed, "value")

    @contextmanager
    def quietly(self) -> Iterator[None]:
        # Only for this thread: a learner's change may arrive on another at the same moment.
        before, self._thread.quiet = getattr(self._thread, "quiet", False), True
        try:
            yield
        finally:
            self._thread.quiet = before


def problem(error: BaseException) -> Html:
    return callout(RED, bold("✗ "), str(error) or type(error).__name__)


def html() -> w.HTML:
    return w.HTML(layout={"width": "100%", "margin": "0"})


def bar(*controls: w.Widget) -> w.HBox:
    return w.HBox(controls, layout={"flex_flow": "row wrap", "align_items": "center"})


def labelled(kind: Any, label: str, grow: str = "0 1 auto", **more: Any) -> Any:
    layout = {"width": "auto", "flex": grow, "max_width": "98%", "min_width": "0"}
    return kind(description=label, style={"description_width": "initial"}, layout=layout, **more)


def show(widget: w.Widget, visible: object) -> None:
    widget.layout.display = None if visible else "none"


def enable(button: w.Button, enabled: object) -> None:
    """Dim a button that has nothing to do. `disabled` would throw the keyboard's focus away."""
    (button.remove_class if enabled else button.add_class)("minireact-idle")


class Throttle:
    """Calls `draw` soon after each request, from a timer, but never too often."""

    def __init__(self, draw: Callable[[], object]) -> None:
        self.draw, self.last = draw, 0.0
        self.pending = threading.Lock()

    def __call__(self) -> None:
        if self.pending.acquire(blocking=False):
            timer = threading.Timer(max(0, self.last + INTERVAL - time.monotonic()), self._fire)
            timer.daemon = True
            timer.start()

    def _fire(self) -> None:
        self.last = time.monotonic()
        self.pending.release()  # before drawing, so that a change made meanwhile is drawn next
        self.draw()
