// Looks up what Python computed for each stop. Text goes in through textContent only.

function add(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

const place = () => `${location.pathname} ${new URLSearchParams(location.search).get("step")}`;

export default function ({ data, parentElement, setStateValue }) {
  const find = (selector) => parentElement.querySelector(selector);
  const input = find("input");
  const percent = (share) => `${100 * (share ?? 0)}%`;

  // A late answer to an earlier move must not pull the handle out of the user's hand.
  if (input.held !== undefined || data.answers < input.movedAt) return;

  find(".name").textContent = data.label;
  find(".sentence").hidden = !data.sentences;
  find(".confusion").hidden = !data.confusion;
  find(".bars").hidden = find(".caption").hidden = !data.bars;
  find(".caption").textContent = data.bars?.caption ?? "";

  find(".tiles").replaceChildren();
  const tiles = data.tiles.map(({ label }) => {
    const tile = add(find(".tiles"), "div");
    const number = add(tile, "b");
    add(tile, "span", "", label);
    return number;
  });

  find(".bars").replaceChildren();
  find(".bars").classList.toggle("crowded", data.bars?.names.length > 12);
  const bars = (data.bars?.names ?? []).map((name, index) => {
    const column = add(find(".bars"), "div", "column");
    const well = add(column, "div", "well");
    const bar = add(well, "div", "bar");
    bar.style.background = data.bars.colours[index];
    add(bar, "b");
    add(well, "div", "before").style.bottom = percent(data.bars.before[index]);
    add(column, "div", "class", name);
    return bar;
  });

  function draw() {
    const stop = Number(input.value);
    find(".value").textContent = data.stops[stop];
    input.setAttribute("aria-valuetext", data.stops[stop]);
    find(".sentence").textContent = data.sentences?.[stop] ?? "";
    tiles.forEach((tile, index) => (tile.textContent = data.tiles[index].texts[stop]));
    parentElement.querySelectorAll(".confusion b").forEach((cell, index) => {
      cell.textContent = data.confusion?.[stop][index] ?? "";
    });
    bars.forEach((bar, index) => {
      const height = data.bars.heights[stop][index];
      bar.style.height = percent(height);
      bar.firstChild.textContent = height === null ? "–" : Math.round(100 * height);
    });
  }

  input.max = data.values.length - 1;
  input.value = data.index;
  input.setAttribute("aria-label", data.label);
  draw();

  function release() {
    const value = input.held;
    input.held = undefined;
    // A key's pause can outlast the lesson's step, and the next step must start clean.
    if (value === undefined || input.heldAt !== place()) return;
    input.movedAt = Math.max(Date.now(), (input.movedAt ?? 0) + 1);
    setStateValue("move", { value, time: input.movedAt });
  }
  input.oninput = () => {
    input.held = data.values[input.value];
    input.heldAt = place();
    draw();
  };
  // A held arrow key fires a change at every stop, so keys wait for a pause.
  // This handler returns nothing: returning false would cancel the drag.
  input.onkeydown = input.onpointerdown = (event) => {
    input.byKey = event.type === "keydown";
  };
  input.onchange = () => {
    clearTimeout(input.timer);
    if (input.byKey) input.timer = setTimeout(release, 250);
    else release();
  };
  input.onpointerup = release;
}
