// Moves through the lesson by its buttons or a presenter's clicker, which sends Page keys or arrows.
// The place in the lesson is read from the address at each press, so it never waits for the server.

const MOVES = { PageDown: 1, ArrowRight: 1, PageUp: -1, ArrowLeft: -1 };
const LATEST_ANSWER = 2000; // milliseconds
const TYPING = "textarea, input:not([type=range], [type=checkbox], [type=radio]), [role=combobox], canvas";
const SLIDING = "input[type=range], [role=slider], [role=radiogroup] *";

function go(link, revealed, search) {
  const address = new URL(`./${link}`, location.href);
  if (search) address.search = search;
  if (revealed) address.searchParams.set("reveal", "1");
  else address.searchParams.delete("reveal");
  history.pushState({}, "", address);
  window.longtailMove = { search: address.search, time: performance.now() };
  // Streamlit follows the address as it does after the browser's Back button.
  dispatchEvent(new PopStateEvent("popstate"));
}

// The answer to one press can put its address back just as the next is made, so the last press
// counts for more, until the browser's own Back or Forward is used.
function query() {
  const shown = new URLSearchParams(location.search);
  const last = window.longtailMove;
  if (!last || performance.now() - last.time > LATEST_ANSWER) return shown;
  const pressed = new URLSearchParams(last.search);
  return ["step", "reveal"].every((name) => shown.get(name) === pressed.get(name)) ? shown : pressed;
}
addEventListener("popstate", (event) => event.isTrusted && (window.longtailMove = null));

export default function ({ data, parentElement }) {
  const find = (selector) => parentElement.querySelector(selector);
  const stepLink = (number) => data.steps[number - 1];
  const currentStep = () => Math.floor(Number(query().get("step")));

  function move(by) {
    const step = currentStep();
    const revealed = query().get("reveal") === "1";
    if (!stepLink(step)) go(data.steps.at(by > 0 ? 0 : -1), by < 0);
    else if (by > 0 && !revealed) go(stepLink(step), true, `${query()}`);
    else if (by < 0 && revealed) go(stepLink(step), false, `${query()}`);
    else if (stepLink(step + by)) go(stepLink(step + by), by < 0);
    else go(data.contents, false);
  }

  find(".asked").textContent = data.heading;
  find(".asked").hidden = find(".back").hidden = !data.heading;
  find(".return").hidden = !data.strayed;
  find(".next").textContent = data.action;
  find(".next").onclick = () => move(1);
  find(".back").onclick = () => move(-1);
  find(".return").onclick = () => go(stepLink(currentStep()), true);

  const listener = (event) => {
    const by = MOVES[event.key];
    const target = event.composedPath()[0];
    if (!by || event.repeat || event.altKey || event.ctrlKey || event.metaKey) return;
    // The listener outlives this bar, so that a press between two pages is not lost.
    if (!stepLink(currentStep()) && !location.pathname.endsWith("/lesson")) return;
    // Arrows belong to a control that has the focus. Page keys always move the lesson.
    if (event.key.startsWith("Arrow") && target.matches?.(`${TYPING}, ${SLIDING}`)) return;
    event.preventDefault();
    event.stopPropagation();
    move(by);
  };
  window.removeEventListener("keydown", window.longtailKeys, true);
  window.longtailKeys = listener;
  window.addEventListener("keydown", listener, true);
}
