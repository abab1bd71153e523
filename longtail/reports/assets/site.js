// The exported lesson. Its place is in the address after the #, which works from disk too.

const byId = (id) => document.getElementById(id);

function place() {
  const address = new URLSearchParams(location.hash.slice(1));
  const number = stepNumber(address.get("step"), data.names);
  const step = data.steps[number - 1];
  const chartOnly = Boolean(step) && address.get("chart") === "1";
  return { address, number, step, chartOnly, revealed: chartOnly || address.get("reveal") === "1" };
}

function move(by) {
  const { number, revealed } = place();
  const [step, reveal] = placeAfter(number, revealed, by, data.steps.length);
  location.hash = step ? `step=${data.names[step - 1]}${reveal ? "&reveal=1" : ""}` : "";
}

// A control's stop goes into the address, so that a reload or a link shows the same.
function remember(changes) {
  const { address } = place();
  for (const [parameter, value] of Object.entries(changes)) {
    if (value === undefined) address.delete(parameter);
    else address.set(parameter, value);
  }
  location.replace(`#${address}`);
  drawn = location.hash;
}

function linkedStop({ parameter, values }, otherwise) {
  const linked = place().address.get(parameter);
  if (values.includes(linked)) return values.indexOf(linked);
  // A number goes to the nearest stop. Anything else has no distance, and leaves the step's own.
  const distances = values.map((value) => Math.abs(value - parseFloat(linked)));
  const nearest = distances.indexOf(Math.min(...distances));
  return nearest < 0 ? otherwise : nearest;
}

function stopIn({ view: { control, picker }, stop }) {
  const width = control.values.length;
  const pick = picker ? linkedStop(picker, Math.floor(stop / width)) : 0;
  return pick * width + linkedStop(control, stop % width);
}

function fresh(id) {
  const root = Object.assign(document.createElement("div"), { id });
  byId(id).replaceWith(root);
  return root;
}

function showViews(step, switchRoot, viewRoot) {
  // A goal and the line take each other's place. Any other switch leaves the line where it is.
  const excludes = step.views[0].replaces.includes(step.switch?.view.control.parameter);
  const leaveGoal = () => excludes && Longtail.unchoose(switchRoot);
  const show = (shown, stop) =>
    Longtail.show(viewRoot, shown.view, {
      stop,
      smallPrint: true,
      onMove: leaveGoal,
      onRelease: remember,
      about: { question: step.asking.question },
      page: document.body,
    });
  const first = step.views[step.switch ? stopIn(step.switch) : 0];
  show(first, stopIn(first));
  if (!step.switch) return;
  Longtail.show(switchRoot, step.switch.view, {
    stop: stopIn(step.switch),
    onMove(index) {
      const shown = step.views[index];
      show(shown, excludes ? shown.stop : stopIn(shown));
    },
    onRelease: (changes) => remember(excludes ? { [first.view.control.parameter]: undefined, ...changes } : changes),
  });
  if (stopIn(first) !== first.stop) leaveGoal();
}

let drawn = null;
function draw() {
  if (drawn === location.hash) return;
  drawn = location.hash;
  const { step, revealed, chartOnly } = place();
  document.body.classList.toggle("fill", chartOnly);
  document.title = step?.asking.question ?? data.title;
  byId("contents").hidden = Boolean(step);
  present(byId("step"), step ? step[revealed ? "revealed" : "asking"] : data.start, { move });
  const [switchRoot, viewRoot] = [fresh("switch"), fresh("view")];
  if (step && revealed) showViews(step, switchRoot, viewRoot);
  byId("settings").textContent = step && revealed ? step.settings : "";
  scrollTo(0, 0);
}

addEventListener("hashchange", draw);
addEventListener(
  "keydown",
  (event) => {
    const by = moveFor(event);
    if (!by) return;
    // In a slide, the lesson stays where it is. Page keys must not jump a slider either.
    if (place().chartOnly && event.key.startsWith("Arrow")) return;
    event.preventDefault();
    if (!place().chartOnly) move(by);
  },
  true,
);
draw();
