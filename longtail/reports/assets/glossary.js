// Marks the glossary's terms in Longtail's own text, and opens one by pointer, tap or focus.

const WORDED = ".sentence, p.answer, p.aside, p.takeaway, .explanation p, .tiles span, .worded";
const CHART_LABELS = ".live .ytick text";

function explainTerms(glossary) {
  const definitions = new Map();
  for (const [term, definition] of Object.entries(glossary)) {
    const isName = term[0] !== term[0].toLowerCase();
    const spellings = isName ? [term] : [term, `${term}s`, term.replace(/^[a-z]/, (first) => first.toUpperCase())];
    for (const spelling of spellings) definitions.set(spelling, definition);
  }
  // The longest first, so that "balanced accuracy" is not taken for "accuracy".
  const terms = [...definitions.keys()].sort((a, b) => b.length - a.length);
  const escaped = terms.map((term) => term.replace(/[()]/g, "\\$&"));
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}_-])(${escaped.join("|")})(?![\\p{L}\\p{N}_-])`, "u");
  // A label that is broken over lines has lost its spaces.
  const byLetters = new Map(terms.map((term) => [term.replaceAll(" ", ""), term]));

  function makeTerm(element, term) {
    element.classList.add("term");
    element.dataset.term = term;
    element.tabIndex = 0;
    return element;
  }

  function markText(element) {
    if (element.marked === element.firstChild) return;
    const seen = new Set();
    const isFirstUse = (term) => !seen.has(definitions.get(term)) && seen.add(definitions.get(term));
    for (const node of [...element.childNodes].filter((child) => child instanceof Text)) {
      // Splitting leaves the terms at the odd places.
      const pieces = node.data.split(pattern).map((piece, place) => {
        if (place % 2 === 0 || !isFirstUse(piece)) return piece;
        return makeTerm(Object.assign(document.createElement("dfn"), { textContent: piece }), piece);
      });
      if (pieces.length > 1) node.replaceWith(...pieces);
    }
    element.marked = element.firstChild;
  }

  function markAll() {
    document.querySelectorAll(WORDED).forEach(markText);
    for (const label of document.querySelectorAll(CHART_LABELS)) {
      const term = byLetters.get(label.textContent.replaceAll(" ", ""));
      if (term && term !== label.dataset.term) makeTerm(label, term);
    }
    if (open && !open.isConnected) show(null);
  }

  const tip = Object.assign(add(document.body, "p"), { id: "definition", role: "tooltip", hidden: true });
  let open = null;
  function show(term) {
    open?.removeAttribute("aria-describedby");
    open = term;
    tip.hidden = !term;
    if (!term) return;
    term.setAttribute("aria-describedby", tip.id);
    tip.textContent = definitions.get(term.dataset.term);
    tip.style.left = "0"; // so that it is measured at its full width
    const { left, top, bottom } = term.getBoundingClientRect();
    const fitsBelow = bottom + tip.offsetHeight + 8 < innerHeight;
    tip.style.top = `${fitsBelow ? bottom + 4 : top - tip.offsetHeight - 4}px`;
    tip.style.left = `${Math.max(0, Math.min(left, innerWidth - tip.offsetWidth - 8))}px`;
  }
  const follow = (event) => event.target !== tip && show(event.target.closest?.(".term") ?? null);
  addEventListener("pointerover", (event) => event.buttons === 0 && follow(event), true);
  for (const type of ["pointerdown", "focusin"]) addEventListener(type, follow, true);
  addEventListener("focusout", (event) => event.target === open && show(null), true);
  addEventListener("scroll", () => open && show(open), true);
  addEventListener("keydown", (event) => event.key === "Escape" && show(null), true);

  new MutationObserver(markAll).observe(document.body, { childList: true, subtree: true });
  markAll();
}
