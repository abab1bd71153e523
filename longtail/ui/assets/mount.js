// Puts the live renderer in a Streamlit component, and reports where the hand lets go.

const place = () => `${location.pathname} ${new URLSearchParams(location.search).get("step")}`;

function loaded(url) {
  return (window.longtailScript ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: url, onload, onerror }));
  }));
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".live");
  if (root.text !== data.view) [root.text, root.view] = [data.view, JSON.parse(data.view)];
  if (!root.live) root.style.minHeight = `${root.view.base.figure?.layout.height ?? 0}px`;

  // A class, since a `:has` rule would have the browser restyle the page at every frame.
  function dimSmallPrint() {
    if (root.view.control) document.body.classList.toggle("hand-moved", root.live.index !== data.stop);
  }

  function show() {
    const late = data.answers < root.movedAt;
    if (!late) root.unanswered = {};
    root.style.minHeight = "";
    Longtail.show(root, root.view, {
      stop: data.stop,
      said: data.said,
      since: data.since,
      about: data.about,
      warned: data.warned,
      page: data.main && root.closest('[data-testid="stMainBlockContainer"]'),
      late,
      onMove() {
        root.heldAt = place();
        dimSmallPrint();
      },
      onRelease(changes) {
        // A key's pause can outlast the lesson's step, and the next step must start clean.
        if (root.heldAt !== place()) return;
        root.movedAt = Math.max(Date.now(), (root.movedAt ?? 0) + 1);
        // Streamlit may pass on only the last of two quick moves, so each repeats those before.
        root.unanswered = { ...root.unanswered, ...changes };
        setStateValue("move", { changes: root.unanswered, time: root.movedAt });
      },
    });
    dimSmallPrint();
  }
  if (window.Longtail) show();
  else loaded(data.script).then(show);
  return () => root.view.control && document.body.classList.remove("hand-moved");
}
