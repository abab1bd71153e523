// Shows one of a panel's frames. Python worked out every number and figure, in `reports/live.py`.

const SKELETON = `
  <div class="control"></div>
  <p class="note worded"></p>
  <div class="speech"><p class="sentence" aria-live="polite"></p><p class="room"></p></div>
  <div class="numbers" hidden>
    <div class="tiles"></div>
    <div class="confusion">
      <div class="right"><b></b><span class="worded">true positives<br> (caught)</span></div>
      <div class="wrong"><b></b><span class="worded">false negatives<br> (missed)</span></div>
      <div class="wrong"><b></b><span class="worded">false positives<br> (false alarms)</span></div>
      <div class="right"><b></b><span class="worded">true negatives<br> (cleared)</span></div>
    </div>
  </div>
  <div class="picker"></div>
  <div class="stage"><div class="chart" role="figure"></div></div>
  <div class="cases"><span>← not flagged</span><div class="window"><div class="strip"></div></div><span>flagged →</span></div>
  <div class="texts"><div><span>← not flagged</span><ul></ul></div><div><span>flagged →</span><ul></ul></div></div>`;
// These are outside the part that is fitted to the screen.
const BELOW = `
  <div class="save" role="group" aria-label="Save the chart" hidden>
    <button value="png">Save as PNG</button><button value="svg">Save as SVG</button>
  </div>
  <div class="sheet" tabindex="0"><table></table></div>
  <div class="small-print"></div>`;

class Live {
  constructor(root) {
    root.classList.add("live");
    root.innerHTML = `<div class="screen">${SKELETON}</div>${BELOW}`;
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.chart = new Chart(this.find(".chart"), this.find(".screen"));
    this.picker = new Choice(this.find(".picker"), {
      move: (pick) => this.move(this.stop, pick),
      release: () => this.release(),
    });
    for (const button of this.find(".save").children) {
      button.onclick = () => saveSlide(this.chart.figure, this.chart.plot, this.about, button.value);
    }
  }

  // `options` may have:
  // - `stop`: which of the frames to show. If it is `late`, the hand has moved on since.
  // - `said` and `since`: what stands there in place of its sentence, and what follows that.
  // - `about`: the `question`, `sentence` and `settings` that a frame does not give itself.
  // - `page`: the element whose first screen the chart is fitted to.
  // - `smallPrint`, `onMove` and `onRelease`.
  update(view, options) {
    const width = view.control?.values.length ?? 1;
    let [pick, stop] = [Math.floor((options.stop ?? 0) / width), (options.stop ?? 0) % width];
    if (this.view && (this.held || options.late)) {
      stop = view.control.values.indexOf(this.view.control.values[this.stop]);
      pick = view.picker?.values.indexOf(this.view.picker?.values[this.pick]) ?? 0;
      if (stop < 0 || pick < 0) return;
    }
    this.options = options;
    this.chart.fitInto(options.page, !options.warned);
    if (view !== this.view) this.load(view);
    this.cameFrom = null;
    this.draw(stop, pick);
  }

  // Among the frames, which go through every stop for each of the picker's options in turn.
  get index() {
    return this.pick * (this.view.control?.values.length ?? 1) + this.stop;
  }

  load(view) {
    const { control, picker, cases } = view;
    if (control?.kind !== this.view?.control?.kind) {
      this.control?.remove?.();
      this.find(".control").replaceChildren();
      this.control = control && new CONTROLS[control.kind](this.find(".control"), this);
    }
    if (cases?.picture !== this.view?.cases?.picture || `${cases?.positive}` !== `${this.view?.cases?.positive}`) {
      this.loadCases(cases);
    }
    this.view = view;
    this.frames = [];
    this.control?.set(control);
    if (picker) this.picker.set(picker);
    this.find(".picker").hidden = !picker;
    this.find(".control").hidden = !control || control.kind === "line";
    this.find(".cases").hidden = !cases?.picture;
    this.find(".texts").hidden = !cases?.texts.length;
    // The longest sentence keeps its room, so that nothing below moves under the hand.
    Object.assign(this.find(".room").dataset, view.longest ?? { answer: "", then: "" });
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

  move(stop, pick = this.pick) {
    if (stop === this.stop && pick === this.pick) return;
    const { control, picker } = this.view;
    // What the hand has changed, by parameter.
    const [moved, place] = pick === this.pick ? [control, stop] : [picker, pick];
    this.held = { ...this.held, [moved.parameter]: moved.values[place] };
    this.cameFrom = control.values[this.stop];
    this.draw(stop, pick);
    this.options.onMove?.(stop);
  }

  release() {
    const changes = this.held;
    this.held = null;
    if (changes) this.options.onRelease?.(changes);
  }

  giveUp(stop) {
    this.move(stop);
    this.held = null;
  }

  draw(stop, pick) {
    Object.assign(this, { stop, pick });
    const frame = (this.frames[this.index] ??= patched(this.view.base, this.view.changes[this.index]));
    const asAsked = this.index === (this.options.stop ?? 0);
    // A stop with nothing to draw keeps its room while the hand passes over it.
    this.root.classList.toggle("blank", !frame.figure);
    this.root.classList.toggle("bare", !frame.figure && asAsked && !this.held);
    // The page itself then says what is missing.
    this.root.classList.toggle("untrained", this.view.control?.ready[this.index] === false);
    // The chart goes first: it measures the page, which is slow once any text has changed.
    if (frame.figure) this.chart.draw(frame.figure);

    this.control?.show(stop, this.view.control.ready.slice(this.index - stop));
    if (this.view.picker) this.picker.show(pick);
    this.find(".note").textContent = frame.note;
    const sentence = this.find(".sentence");
    const said = asAsked && this.options.said;
    const answer = said || frame.answer;
    const since = frame.since[this.cameFrom] ?? (asAsked && this.options.since);
    const then = [!said && frame.then, since].filter(Boolean).join(" ");
    if (sentence.textContent !== `${answer}${then && " "}${then}`) {
      sentence.textContent = answer;
      if (then) add(sentence, "span", "worded", ` ${then}`);
    }
    this.find(".speech").hidden = !sentence.textContent;

    const given = this.options.about ?? {};
    this.about = {
      question: given.question ?? "",
      sentence: sentence.textContent || given.sentence,
      settings: frame.settings || given.settings,
    };
    this.find(".chart").ariaLabel = `${this.about.question} ${this.about.sentence ?? ""}`.trim();
    this.find(".save").hidden = !this.chart.figure;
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
    // Tiles that stay are only given their new numbers, so that their terms stay too.
    const labels = JSON.stringify(tiles.map((tile) => tile.label));
    if (labels !== row.labels) {
      row.labels = labels;
      row.replaceChildren();
      for (const { label } of tiles) {
        const tile = add(row, "div");
        add(tile, "b");
        add(tile, "span", "", label);
      }
    }
    row.querySelectorAll("b").forEach((number, index) => {
      number.textContent = tiles[index].text;
      number.style.setProperty("--colour", tiles[index].colour);
    });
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
