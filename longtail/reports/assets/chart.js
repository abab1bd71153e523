// Draws a figure that Python made. `theme.figure` describes what `layout.meta` may hold.

const USUAL_FONT = 17; // the page's type size that figures are made for, in pixels
const SMALLEST_FONT = 12;
const SLIDE = 600; // milliseconds
const LABEL_ROOM = 16; // pixels, between a point and its picture
const LONGEST_ANIMATION = 30_000;
const [MOST_SHRINKING, MOST_STRETCHING] = [0.65, 1.55]; // of a main chart, to end with the screen

const isObject = (value) => typeof value === "object" && value !== null;

// A copy of `base` with the changes in `patch`. An object patches a list by index, and null takes
// a key away, since Plotly cannot draw an axis that is null.
function patched(base, patch) {
  if (!isObject(base) || !isObject(patch) || Array.isArray(patch)) return patch;
  const copy = Array.isArray(base) ? [...base] : { ...base };
  for (const [key, change] of Object.entries(patch)) {
    if (change === null) delete copy[key];
    else copy[key] = patched(base[key], change);
  }
  return copy;
}

// Plotly writes into what it is given, so this copy also keeps the frames clean.
function withFontsScaled(value, scale, key = "") {
  if (!isObject(value) || key === "meta") return value;
  if (Array.isArray(value)) {
    return isObject(value[0]) ? value.map((item) => withFontsScaled(item, scale)) : value;
  }
  const copy = {};
  for (const [name, item] of Object.entries(value)) copy[name] = withFontsScaled(item, scale, name);
  if (key.endsWith("font") && copy.size) {
    copy.size = Math.max(SMALLEST_FONT, Math.round(copy.size * scale));
  }
  return copy;
}

// Each kind has one mark a row, in the rows' order.
const ROW_MARKS = [".barlayer .point", ".scatterlayer .trace:first-child .point", ".textpoint"];
// From its attribute, since a measurement would lay the page out.
const heightOf = (label) => label.transform.baseVal[0].matrix.f;

// Greys that read on both light and dark. Text follows the page's colour: see live.css.
const GRID = "#868c9640";
const TEMPLATE = {
  layout: {
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    xaxis: { showgrid: false, gridcolor: GRID },
    yaxis: { gridcolor: GRID },
  },
};

class Chart {
  constructor(box, view) {
    this.box = box;
    this.view = view;
    this.slides = [];
    this.from = []; // where each row set out from
    this.observer = new ResizeObserver(() => {
      if (box.isConnected) return this.figure && this.sizeNow() !== this.size && this.paint(this.figure);
      this.observer.disconnect();
      if (this.plot) Plotly.purge(this.plot);
    });
    this.observer.observe(box);
  }

  // The page's main chart takes the height that is left on the first screen of `page`.
  fitInto(page, mayGrow) {
    Object.assign(this, { page, mayGrow });
    if (page) this.observer.observe(page);
  }

  get heightLeft() {
    if (!this.page) return 0;
    const used = this.view.getBoundingClientRect().bottom - this.page.getBoundingClientRect().top;
    return Math.round(innerHeight - used + this.box.getBoundingClientRect().height - 4);
  }

  // In a slide, the chart takes whatever height is left. Elsewhere it has a height of its own.
  get fills() {
    return Boolean(this.box.closest(".fill"));
  }

  sizeNow() {
    return `${this.box.clientWidth} ${this.fills ? this.box.clientHeight : this.heightLeft}`;
  }

  draw(figure) {
    if (figure === this.figure) return;
    // Plotly would keep the last figure's animation frames, and go on playing them.
    if (!this.plot || this.figure?.frames) this.startAfresh();
    this.figure = figure;
    this.paint(figure);
  }

  // Where a row is on the screen, which may be part of the way through a slide.
  placeOf(name) {
    const row = this.layout?.meta?.rows?.indexOf(name) ?? -1;
    if (row < 0) return null;
    const done = this.slides[0]?.effect.getComputedTiming().progress ?? 1;
    return row + (1 - done) * ((this.from[row] ?? row) - row);
  }

  get rowLabels() {
    return [...this.plot.querySelectorAll(".ytick text")].sort((a, b) => heightOf(a) - heightOf(b));
  }

  get rowHeight() {
    return this.plot.querySelector(".plotclip rect").getAttribute("height") / this.layout.meta.rows.length;
  }

  // In a quick frame Plotly leaves the axis and the bars' colours alone, so these follow their rows here.
  reorderRows(before, rows, { color, opacity }) {
    const { rowLabels: labels, rowHeight } = this;
    const ticks = labels.map((label) => label.parentNode);
    this.plot.querySelectorAll(".barlayer .point path").forEach((bar, row) => {
      Object.assign(bar.style, { fill: color[row], opacity: opacity[row] });
      const was = before.indexOf(rows[row]);
      if (was === row) return;
      const label = ticks[row].appendChild(labels[was]);
      const [shift] = label.transform.baseVal;
      shift.setTranslate(shift.matrix.e, shift.matrix.f + (row - was) * rowHeight);
    });
  }

  // The browser moves what Plotly has drawn, which is far quicker than drawing it again.
  slideRows(from) {
    this.from = from;
    if (from.every((place, row) => place === row)) return;
    const { rowLabels, rowHeight } = this;
    for (const marks of [rowLabels, ...ROW_MARKS.map((kind) => this.plot.querySelectorAll(kind))]) {
      marks.forEach((mark, row) => {
        if (from[row] === row) return;
        const translate = [`0 ${(from[row] - row) * rowHeight}px`, "0 0"];
        this.slides.push(mark.animate({ translate }, { duration: SLIDE, easing: "ease-out" }));
      });
    }
  }

  // The old plot is purged only later, since Plotly fails if that cuts a drawing short.
  startAfresh() {
    const old = this.plot;
    this.plot = Object.assign(document.createElement("div"), { className: "plot" });
    if (!old) return this.box.prepend(this.plot);
    old.replaceWith(this.plot);
    setTimeout(() => Plotly.purge(old), LONGEST_ANIMATION);
  }

  // An error must not reach Streamlit, which would replace the whole view for good.
  paint(figure) {
    // A hidden box is painted when the observer sees it again. One that has left the page can
    // still be sent a late frame, but its plot has been purged.
    if (!this.box.clientWidth) {
      this.size = null;
      return;
    }
    const from = (figure.layout.meta?.rows ?? []).map((name, row) => this.placeOf(name) ?? row);
    for (const slide of this.slides.splice(0)) slide.cancel();
    try {
      this.box.classList.remove("failed");
      this.plotFitted(figure);
      if (!matchMedia("(prefers-reduced-motion: reduce)").matches) this.slideRows(from);
    } catch (error) {
      this.startAfresh();
      this.box.classList.add("failed");
      reportError(error);
    }
  }

  plotFitted(original) {
    const room = this.box.clientWidth;
    const meta = original.layout.meta ?? {};
    const narrow = room < 560 && innerWidth < 1100;
    const zoom = parseFloat(getComputedStyle(document.documentElement).fontSize) / USUAL_FONT;
    const fitted = narrow ? patched(original, meta.narrow ?? {}) : original;
    const { data, layout } = withFontsScaled(fitted, narrow ? 0.72 : zoom);
    for (const side of "lrtb") layout.margin[side] *= zoom;
    layout.width = Math.max(room, meta.least_width ?? 0);
    layout.height = this.fills ? this.box.clientHeight : this.heightFor(layout.height * zoom, narrow);
    // A chart that scrolls sideways must be within the keyboard's reach.
    if (layout.width > room) this.box.tabIndex = 0;
    layout.font.family = getComputedStyle(this.box).fontFamily;
    layout.template = TEMPLATE;
    const rowsBefore = this.layout?.meta?.rows;
    this.layout = layout;
    this.size = this.sizeNow();
    this.handToPlotly(data, layout, original.frames, rowsBefore);
    this.onPaint?.();
  }

  // Where only the traces' numbers have changed, an animation with no length leaves the axes alone.
  handToPlotly(data, layout, frames, rowsBefore) {
    const rows = layout.meta?.rows;
    const still = patched(layout, { meta: null, ...(rows && { yaxis: { ticktext: [...rows].sort() } }) });
    const form = JSON.stringify([still, data.map((trace) => [trace.type, ...Object.keys(trace)])]);
    const atOnce = { mode: "immediate", frame: { duration: 0, redraw: false }, transition: { duration: 0 } };
    const interrupted = () => {};
    const onlyNumbers = form === this.plot.form && layout.meta?.quick;
    if (onlyNumbers && rows) this.reorderRows(rowsBefore, rows, data[0].marker);
    if (onlyNumbers) return Plotly.animate(this.plot, { data }, atOnce).catch(interrupted);
    if (this.plot.form) Plotly.animate(this.plot, [], atOnce); // drops any that has yet to be drawn
    // One that was drawn just now counts as running, and until it ends Plotly would not resize the axes.
    this.plot._transitioning = false;
    this.plot.form = form;
    Plotly.react(this.plot, { data, layout, frames, config: { displayModeBar: false } });
    if (layout.meta?.pictures && !this.plot.picture) this.showPicturesOnHover();
  }

  // Above the point, or below it where the chart would cut the picture off.
  showPicturesOnHover() {
    const picture = (this.plot.picture = Object.assign(add(this.plot, "i", "picture"), { hidden: true }));
    this.plot.on("plotly_unhover", () => (picture.hidden = true));
    this.plot.on("plotly_hover", ({ points: [{ customdata, bbox }] }) => {
      picture.hidden = false;
      const side = picture.offsetWidth;
      Object.assign(picture.style, {
        backgroundImage: `url(${this.layout.meta.pictures})`,
        backgroundPositionX: `${-customdata * side}px`,
        left: `${Math.max(0, Math.min(bbox.x0 - side / 2, this.box.clientWidth - side))}px`,
        top: `${bbox.y0 > side + LABEL_ROOM ? bbox.y0 - side - LABEL_ROOM : bbox.y1 + LABEL_ROOM}px`,
      });
    });
  }

  heightFor(usual, narrow) {
    if (!this.page || narrow) return usual;
    const most = this.mayGrow ? MOST_STRETCHING * usual : usual;
    return Math.max(MOST_SHRINKING * usual, Math.min(most, this.heightLeft));
  }
}
