// Shows one of a panel's frames. Python worked out every number and figure, in `reports/live.py`.

const SKELETON = `
  <div class="control"></div>
  <div class="speech"><p class="sentence" aria-live="polite"></p></div>
  <div class="numbers">
    <div class="tiles"></div>
    <div class="confusion">
      <span></span><span>flagged</span><span>not flagged</span>
      <span>positive</span><div class="right"><b></b> caught</div><div class="wrong"><b></b> missed</div>
      <span>negative</span><div class="wrong"><b></b> false alarms</div><div class="right"><b></b> cleared</div>
    </div>
  </div>
  <div class="stage"><div class="chart"></div></div>
  <div class="cases"><span>← not flagged</span><div class="window"><div class="strip"></div></div><span>flagged →</span></div>
  <div class="texts"><div><span>← not flagged</span><ul></ul></div><div><span>flagged →</span><ul></ul></div></div>
  <div class="sheet"><table></table></div>
  <div class="small-print"></div>`;

class Live {
  constructor(root) {
    root.classList.add("live");
    root.innerHTML = SKELETON;
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.chart = new Chart(this.find(".chart"));
    this.note = document.createElement("span");
    this.note.className = "note";
  }

  // `options` may have the `stop` to show, what is `said` there in place of its own sentence,
  // `onMove` and `onRelease`. If it is `late`, the hand has moved on since it was asked for.
  update(view, options) {
    let stop = options.stop ?? 0;
    if (this.view && (this.held || options.late)) {
      stop = view.control.values.indexOf(this.view.control.values[this.stop]);
      if (stop < 0) return;
    }
    this.options = options;
    if (view !== this.view) this.load(view);
    this.cameFrom = null;
    this.draw(stop);
  }

  load(view) {
    const { control, cases } = view;
    if (control?.kind !== this.view?.control?.kind) {
      this.control?.remove?.();
      this.find(".control").replaceChildren();
      this.control = control && new CONTROLS[control.kind](this.find(".control"), this);
      this.find(".control").append(this.note);
    }
    if (cases?.picture !== this.view?.cases?.picture || `${cases?.positive}` !== `${this.view?.cases?.positive}`) {
      this.loadCases(cases);
    }
    this.view = view;
    this.frames = [];
    this.control?.set(control);
    this.find(".control").hidden = !control || control.kind === "line";
    this.find(".cases").hidden = !cases?.picture;
    this.find(".texts").hidden = !cases?.texts.length;
    // The longest sentence keeps its room, so that nothing below moves under the hand.
    this.find(".speech").dataset.longest = view.longest ?? "";
  }

  loadCases(cases) {
    const strip = this.find(".strip");
    strip.replaceChildren();
    if (!cases?.picture) return;
    strip.style.backgroundImage = `url(${cases.picture})`;
    cases.names.forEach((name, index) => {
      add(strip, "i", cases.positive[index] ? "positive" : "").title = name;
    });
  }

  move(stop) {
    if (stop === this.stop) return;
    this.held = true;
    this.cameFrom = this.view.control.values[this.stop];
    this.draw(stop);
    this.options.onMove?.(stop);
  }

  release() {
    if (!this.held) return;
    this.held = false;
    this.options.onRelease?.(this.view.control.values[this.stop]);
  }

  giveUp(stop) {
    this.move(stop);
    this.held = false;
  }

  draw(stop) {
    const frame = (this.frames[stop] ??= patched(this.view.base, this.view.changes[stop]));
    const asAsked = stop === (this.options.stop ?? 0);
    this.stop = stop;
    // A stop with nothing to draw keeps its room while the hand passes over it.
    this.root.classList.toggle("blank", !frame.figure);
    this.root.classList.toggle("bare", !frame.figure && asAsked && !this.held);
    // The chart goes first: it measures the page, which is slow once any text has changed.
    if (frame.figure) this.chart.draw(frame.figure);

    this.control?.show(stop);
    this.note.textContent = frame.note;
    const sentence = this.find(".sentence");
    sentence.textContent = (asAsked && this.options.said) || frame.answer;
    const then = [frame.since[this.cameFrom], frame.then].filter(Boolean).join(" ");
    if (then) add(sentence, "span", "", ` ${then}`);
    this.find(".speech").hidden = !sentence.textContent;

    if (frame.figure) this.drawNumbers(frame);
    this.find(".strip").style.translate = `calc(${-frame.below} * var(--side))`;
    if (this.view.cases?.texts.length) this.drawTexts(this.view.cases, frame.below);
    this.drawSmallPrint(frame);
  }

  // Each list starts at the line and goes outwards.
  drawTexts({ texts, names, positive, each_side }, below) {
    this.root.querySelectorAll(".texts ul").forEach((list, flagged) => {
      list.replaceChildren();
      for (let away = 0; away < each_side; away++) {
        const index = flagged ? below + away : below - 1 - away;
        const item = add(list, "li");
        if (texts[index] === undefined) continue; // an empty line keeps the room
        item.className = positive[index] ? "positive" : "negative";
        item.title = texts[index];
        add(item, "b", "", names[index]);
        add(item, "bdi", "", texts[index] || "(no text)");
      }
    });
  }

  drawNumbers({ tiles, confusion }) {
    const row = this.find(".tiles");
    row.replaceChildren();
    for (const { label, text, colour } of tiles) {
      const tile = add(row, "div");
      add(tile, "b", "", text).style.color = colour;
      add(tile, "span", "", label);
    }
    this.find(".numbers").hidden = !tiles.length;
    this.find(".numbers").classList.toggle("crowded", confusion.length > 0);
    this.find(".confusion").hidden = !confusion.length;
    this.root.querySelectorAll(".confusion b").forEach((cell, index) => (cell.textContent = confusion[index] ?? ""));
  }

  drawSmallPrint({ table, warnings, caption }) {
    const rows = this.find("table");
    rows.replaceChildren();
    rows.parentElement.hidden = !table.length;
    table.forEach((cells, row) => {
      const line = add(rows, "tr");
      cells.forEach((text, column) => add(line, row && column ? "td" : "th", "", text));
    });
    const box = this.find(".small-print");
    box.replaceChildren();
    if (!this.options.smallPrint) return;
    for (const warning of warnings) add(box, "p", "warning", warning);
    if (caption) add(box, "p", "aside", caption);
  }
}

window.Longtail = {
  show(root, view, options = {}) {
    (root.live ??= new Live(root)).update(view, options);
  },

  // No option is in force any more, so that choosing any of them is a move.
  unchoose(root) {
    root.live.stop = null;
    root.live.control.show(null);
  },
};
