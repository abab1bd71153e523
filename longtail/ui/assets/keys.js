// Sends a presenter's clicker keys to the lesson. Clickers send Page Down and Page Up, or arrows.

const MOVES = { PageDown: "next", ArrowRight: "next", PageUp: "back", ArrowLeft: "back" };
const TYPING = "textarea, input:not([type=range], [type=checkbox], [type=radio]), [role=combobox], canvas";
const SLIDING = "input[type=range], [role=slider], [role=radiogroup] *";

export default function ({ setTriggerValue }) {
  window.removeEventListener("keydown", window.longtailKeys, true);
  const listener = (event) => {
    const move = MOVES[event.key];
    const target = event.composedPath()[0];
    if (!move || event.repeat || event.altKey || event.ctrlKey || event.metaKey) return;
    // Arrows belong to a control that has the focus. Page keys always move the lesson.
    if (event.key.startsWith("Arrow") && target.matches?.(`${TYPING}, ${SLIDING}`)) return;
    event.preventDefault();
    event.stopPropagation();
    setTriggerValue("move", move);
  };
  window.longtailKeys = listener;
  window.addEventListener("keydown", listener, true);
  return () => {
    window.removeEventListener("keydown", listener, true);
    if (window.longtailKeys === listener) window.longtailKeys = null;
  };
}
