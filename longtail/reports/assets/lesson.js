// A lesson's step and a presenter's keys, for the dashboard and the exported lesson alike.

const MOVES = { PageDown: 1, ArrowRight: 1, PageUp: -1, ArrowLeft: -1 };
const TYPING = "textarea, select, input:not([type=range], [type=checkbox], [type=radio]), [role=combobox], canvas";
const SLIDING = "input[type=range], [role=slider], [role=radiogroup] *";
const STEP = `
  <div class="clicker">
    <button class="back" lang="en" aria-label="Back" title="Back (Page Up)">←</button>
    <p class="asked"></p>
    <button class="why" lang="en" aria-expanded="false">Why?</button>
    <button class="return" lang="en">Return to it</button>
    <button class="next" lang="en"></button>
  </div>
  <div class="body lesson"></div>`;

// Which way a key moves the lesson, or 0. A clicker sends Page keys or arrows.
function moveFor(event) {
  if (event.repeat || event.altKey || event.ctrlKey || event.metaKey) return 0;
  // Arrows belong to a control that has the focus. Page keys always move the lesson.
  const taken = event.composedPath()[0].matches?.(`${TYPING}, ${SLIDING}`);
  return taken && event.key.startsWith("Arrow") ? 0 : (MOVES[event.key] ?? 0);
}

// The step and whether it is revealed, after moving `by` 1 or -1. Step 0 is the contents.
function placeAfter(step, revealed, by, total) {
  if (!(step >= 1 && step <= total)) return by > 0 ? [1, false] : [total, true];
  if (revealed === by < 0) return [step, !revealed];
  return step + by > total ? [0, false] : [step + by, by < 0 && step > 1];
}

// An address names a step by its id, or by its number. `names` has what links call each.
function stepNumber(name, names) {
  return names.indexOf(name) + 1 || Math.floor(Number(name));
}

// `card` is from `reports/cards.py`. `move(by)` and `back()` change the address.
function present(root, card, { move, back }) {
  const find = (selector) => root.querySelector(selector);
  if (!root.firstChild) root.innerHTML = STEP; // only once, so that a button keeps the focus
  root.classList.add("lesson");
  root.lang = card.lang;
  find(".asked").textContent = card.heading;
  find(".asked").hidden = find(".back").hidden = !card.heading;
  find(".return").hidden = !card.strayed;
  find(".next").textContent = card.action;
  find(".next").onclick = () => move(1);
  find(".back").onclick = () => move(-1);
  find(".return").onclick = back;

  const shown = JSON.stringify(card);
  if (root.shown === shown) return;
  root.shown = shown;
  find(".body").replaceChildren();
  find(".why").hidden = !card.explanation;
  // What the student picked, by question. It outlives a change of page.
  const picks = (window.longtailPicks ??= new Map());
  if (card.revealed) reveal(find(".body"), find(".why"), card, picks.get(card.question));
  else if (card.question) ask(find(".body"), card, picks);
  find(".body").hidden = !find(".body").firstChild;
}

function ask(body, card, picks) {
  add(body, "p", "question", card.question).dir = "auto";
  const gallery = add(body, "div", "gallery");
  for (const [name, source] of card.pictures) {
    const figure = add(gallery, "figure");
    Object.assign(add(figure, "img"), { src: source, alt: "" });
    add(figure, "figcaption", "", name);
  }
  const options = Object.assign(add(body, "div", "options"), { role: "group", ariaLabel: "Your answer" });
  const mark = () => {
    for (const button of options.children) button.ariaPressed = String(button.textContent === picks.get(card.question));
  };
  for (const choice of card.choices) {
    add(options, "button", "", choice).onclick = () => {
      picks.set(card.question, choice);
      mark();
    };
  }
  mark();
  const invitation = card.choices.length ? "Pick an answer, or ask the room." : "Ask the room.";
  add(body, "p", "aside", `${invitation} Page Down or → reveals the answer, and Page Up or ← goes back.`).lang = "en";
}

function judged(pick, correct) {
  if (!pick) return `The answer is “${correct}”.`;
  if (!correct) return `You chose “${pick}”.`;
  return pick === correct ? `✓ Right: “${pick}”.` : `✗ You chose “${pick}”, and the answer is “${correct}”.`;
}

function reveal(body, why, card, pick) {
  if (card.takeaway || pick || card.correct) {
    const takeaway = Object.assign(add(body, "p", "takeaway", card.takeaway), { dir: "auto" });
    if (pick || card.correct) add(takeaway, "span", "chosen", ` ${judged(pick, card.correct)}`);
  }
  if (!card.explanation) return;
  const explanation = Object.assign(add(body, "div", "explanation"), { dir: "auto", hidden: true });
  for (const paragraph of card.explanation.split(/\n\s*\n/)) add(explanation, "p", "", paragraph);
  why.ariaExpanded = "false";
  why.onclick = () => {
    explanation.hidden = !explanation.hidden;
    why.ariaExpanded = String(!explanation.hidden);
  };
}
