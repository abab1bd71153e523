// The three kinds of live control. Each tells its view `move(stop)` as the hand goes, and
// `release()` when it lets go. The view tells it `show(stop, ready)`.

const KEY_PAUSE = 250; // milliseconds
const MOST_NAMED_STOPS = 13;

class Range {
  constructor(parent, view) {
    this.view = view;
    this.input = Object.assign(add(parent, "input"), { type: "range", min: 0, autocomplete: "off" });
    this.input.oninput = () => (this.scrolling ? this.show(view.stop) : view.move(Number(this.input.value)));
    // A held arrow key fires a change at every stop, so keys wait for a pause.
    // These handlers return nothing: returning false would cancel the drag.
    this.input.onkeydown = this.input.onpointerdown = (event) => {
      this.byKey = event.type === "keydown";
      this.start = view.stop;
    };
    // The finger was scrolling the page, and only happened to land here.
    this.input.onpointercancel = (event) => {
      this.scrolling = event.pointerType === "touch";
      view.giveUp(this.start);
    };
    this.input.ontouchend = this.input.ontouchcancel = () => {
      this.scrolling = false;
    };
    this.input.onchange = () => {
      clearTimeout(this.timer);
      if (this.byKey) this.timer = setTimeout(() => view.release(), KEY_PAUSE);
      else view.release();
    };
    this.input.onpointerup = () => view.release();
  }

  set(control) {
    this.control = control;
    this.input.max = control.labels.length - 1;
    this.input.setAttribute("aria-label", control.label);
  }

  show(stop, ready = this.ready) {
    this.ready = ready;
    const waiting = ready[stop] ? "" : ", not ready";
    this.input.value = stop;
    this.input.setAttribute("aria-valuetext", this.control.labels[stop] + waiting);
  }
}

class Slider extends Range {
  constructor(row, view) {
    const title = add(row, "span", "title");
    const track = add(row, "div", "track");
    super(track, view);
    this.name = add(title, "span", "worded");
    this.value = add(title, "b", "value");
    this.marks = add(track, "div", "marks");
    this.marks.ariaHidden = "true";
  }

  set(control) {
    super.set(control);
    const named = control.labels.length <= MOST_NAMED_STOPS;
    this.name.textContent = `${control.label} `;
    this.value.hidden = named;
    this.input.classList.toggle("named", named);
    this.input.parentElement.hidden = control.labels.length < 2; // there is nowhere to slide to
    this.marks.replaceChildren();
    if (!named) return;
    for (const label of control.labels) add(this.marks, "span", "", label);
  }

  show(stop, ready) {
    super.show(stop, ready);
    this.value.textContent = this.control.labels[stop];
    [...this.marks.children].forEach((mark, index) => {
      mark.classList.toggle("now", index === stop);
      mark.classList.toggle("waiting", !this.ready[index]);
    });
  }
}

// A sheet over the plot takes the pointer. The range input inside it is for the keyboard.
class Line extends Range {
  constructor(_row, view) {
    const sheet = add(view.chart.box, "div", "dragging");
    super(sheet, view);
    this.sheet = sheet;
    view.chart.onPaint = () => {
      const { l, r, t, b } = view.chart.layout.margin;
      sheet.style.inset = `calc(${t}px - 1.8rem) ${r}px ${b}px ${l}px`; // the handle is above the plot
    };
    sheet.onpointerdown = (event) => {
      if (event.button) return;
      event.preventDefault();
      sheet.setPointerCapture(event.pointerId);
      this.input.focus({ preventScroll: true, focusVisible: false });
      this.start = view.stop;
      // A finger may be about to scroll the page, which cancels the pointer.
      if (event.pointerType !== "touch") this.follow(event);
    };
    sheet.onpointermove = (event) => {
      if (sheet.hasPointerCapture(event.pointerId)) this.follow(event);
    };
    sheet.onpointerup = (event) => {
      if (!sheet.hasPointerCapture(event.pointerId)) return;
      this.follow(event);
      view.release();
    };
    sheet.onpointercancel = () => view.giveUp(this.start);
  }

  follow(event) {
    const box = this.sheet.getBoundingClientRect();
    const [start, end] = this.view.chart.layout.xaxis.range;
    const x = start + ((event.clientX - box.left) / box.width) * (end - start);
    const distances = this.control.places.map((place) => Math.abs(place - x));
    this.view.move(distances.indexOf(Math.min(...distances)));
  }

  remove() {
    this.sheet.remove();
  }
}

class Choice {
  constructor(row, view) {
    this.view = view;
    this.group = add(row, "div", "options");
    this.group.role = "group";
  }

  set(control) {
    const inView = control.in_view ?? control.labels.length;
    const choose = (stop) => {
      this.view.move(stop);
      // The chart is painted before anything else hears of the choice.
      requestAnimationFrame(() => setTimeout(() => this.view.release()));
    };
    // New buttons would take the focus from the one that was just pressed.
    if (`${control.labels}` === this.labels) return;
    this.labels = `${control.labels}`;
    this.group.ariaLabel = control.label;
    this.group.replaceChildren();
    this.buttons = control.labels.slice(0, inView).map((label, stop) => {
      return Object.assign(add(this.group, "button", "", label), { onclick: () => choose(stop) });
    });
    this.menu = add(this.group, "select");
    this.menu.hidden = inView >= control.labels.length;
    this.menu.ariaLabel = `More ${control.label.toLowerCase()}s`;
    Object.assign(add(this.menu, "option", "", this.menu.ariaLabel), { value: "", disabled: true });
    control.labels.slice(inView).forEach((label, index) => {
      add(this.menu, "option", "", label).value = inView + index;
    });
    this.menu.onchange = () => choose(Number(this.menu.value));
  }

  show(stop) {
    this.buttons.forEach((button, index) => (button.ariaPressed = String(index === stop)));
    this.menu.value = stop < this.buttons.length ? "" : stop;
    this.menu.classList.toggle("now", stop >= this.buttons.length);
  }
}

const CONTROLS = { slider: Slider, line: Line, choice: Choice };
