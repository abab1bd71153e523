// Moves the dashboard through the lesson. It follows `lesson.js`, which draws the step.
// The place in the lesson is read from the URL at each press, so it never waits for the server.

const LATEST_ANSWER = 2000; // milliseconds

function go(link, revealed, search) {
  const url = new URL(`./${link}`, location.href);
  if (search) url.search = search;
  if (revealed) url.searchParams.set("reveal", "1");
  else url.searchParams.delete("reveal");
  history.pushState({}, "", url);
  window.longtailMove = { search: url.search, time: performance.now() };
  // Streamlit follows the URL as it does after the browser's Back button.
  dispatchEvent(new PopStateEvent("popstate"));
}

// The answer to one press can put its URL back just as the next is made, so the last press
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
  const stepLink = (number) => data.steps[number - 1];
  const currentStep = () => stepNumber(query().get("step"), data.names);

  function move(by) {
    const step = currentStep();
    if (data.resume && by > 0 && !stepLink(step)) return go(data.resume, data.resume.includes("reveal=1"));
    const [next, revealed] = placeAfter(step, query().get("reveal") === "1", by, data.steps.length);
    go(stepLink(next) ?? data.contents, revealed, next && next === step ? `${query()}` : "");
  }
  if (!data.card.heading) dispatchEvent(new Event("longtail-contents"));
  const back = () => go(stepLink(currentStep()), true);
  present(parentElement.querySelector(".step"), data.card, { move, back });

  const listener = (event) => {
    const by = moveFor(event);
    // The listener outlives this bar, so that a press between two pages is not lost.
    if (!by || (!stepLink(currentStep()) && !location.pathname.endsWith("/lesson"))) return;
    event.preventDefault();
    event.stopPropagation();
    move(by);
  };
  window.removeEventListener("keydown", window.longtailKeys, true);
  window.longtailKeys = listener;
  window.addEventListener("keydown", listener, true);
}
