// The viewer's toolbar, pointer and keys.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HINTS = {
  letters: "Drag round a letter and type it. Click a box to change it. Scroll to zoom.",
  lines: "Drag along the foot of a missed line. Click a line to move its ends or delete it.",
  column: "Drag round one column of writing.",
  pan: "Drag to move the page. Scroll to zoom.",
};
const viewers = new WeakMap();
class Viewer extends FolioEditor {
  constructor(root) {
    super(root);
    this.actions = {
      in: () => this.view.zoomBy(1.5),
      out: () => this.view.zoomBy(1 / 1.5),
      fit: () => this.view.show([0, 0, ...this.view.size]),
      bare: () => (this.bare = !this.bare),
      undo: () => this.edit({ kind: "undo" }),
      redo: () => this.edit({ kind: "redo" }),
      accept: () => this.chosen?.letter && this.change({ status: "accepted" }, { kind: "accept" }),
      remove: () => this.remove(),
    };
    for (const button of root.querySelectorAll("button")) {
      button.onclick = () => {
        if (button.dataset.tool) this.tool = button.dataset.tool;
        else this.actions[button.dataset.do]();
        if (button.dataset.tool) this.canvas.focus();
        this.moved();
      };
    }
    this.canvas.onpointerdown = (event) => this.press(event);
    this.canvas.onpointermove = (event) => this.drag(event);
    this.canvas.onpointerup = () => this.release();
    this.canvas.oncontextmenu = (event) => event.preventDefault();
    this.canvas.onkeydown = (event) => this.key(event);
    this.canvas.onkeyup = (event) => event.key in ARROWS && this.settle();
    this.canvas.onblur = () => this.settle();
    this.canvas.onwheel = (event) => {
      event.preventDefault();
      const amount = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
      this.view.zoomBy(Math.exp(-Math.max(-200, Math.min(amount, 200)) / 400), this.at(event));
      this.moved();
    };
    this.input.onblur = () => this.relabel();
    this.input.onkeydown = (event) => {
      event.stopPropagation(); // Streamlit has shortcuts of its own on plain letters
      if (event.isComposing) return;
      if (event.key === "Escape") this.input.value = this.chosen?.letter ?? "";
      if (event.key === "Enter" || event.key === "Escape") this.canvas.focus();
      if (event.key === "Escape" && !this.input.value) this.abandon();
    };
    this.observer = new ResizeObserver(() => this.data && this.moved());
    this.observer.observe(this.canvas);
  }

  type(text) {
    this.paint();
    this.input.focus();
    this.input.value = text;
    this.input.select();
  }

  at(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return this.view.toPage([event.clientX - left, event.clientY - top]);
  }

  press(event) {
    this.canvas.focus();
    this.canvas.setPointerCapture(event.pointerId);
    const from = this.at(event);
    const { chosen } = this;
    let kind = event.button || event.shiftKey || this.tool === "pan" ? "pan" : "create";
    let end = -1;
    if (kind === "create" && this.tool === "draw" && chosen) {
      const ends = chosen.box ? corners(chosen.box) : [chosen.points[0], chosen.points.at(-1)];
      end = ends.findIndex((point) => apart(point, from) * this.view.zoom < 8);
      if (end >= 0 || this.miss(chosen, from) < Infinity) kind = "reshape";
    }
    this.gesture = { kind, from, end, was: structuredClone(chosen) };
  }

  drag(event) {
    const { gesture, view } = this;
    if (!gesture || (!gesture.to && apart(gesture.from, this.at(event)) * view.zoom < 4)) return;
    gesture.to = gesture.kind === "pan" ? this.at(event) : view.within(this.at(event));
    const shift = gesture.to.map((at, axis) => at - gesture.from[axis]);
    if (gesture.kind === "pan") view.pan(-shift[0] * view.zoom, -shift[1] * view.zoom);
    if (gesture.kind === "reshape") this.reshape(gesture.was, gesture.end, shift);
    this.paint();
  }

  release() {
    if (!this.gesture) return;
    const { kind, from, to } = this.gesture;
    this.gesture = null;
    if (!to) {
      const hits = this.items.filter((item) => this.miss(item, from) < Infinity);
      this.name = hits.sort((a, b) => this.miss(a, from) - this.miss(b, from))[0]?.name ?? null;
    } else if (kind === "reshape") this.save();
    else if (kind === "create") {
      const count = this.items.length;
      this.create(this.view.within(from), to);
      if (this.items.length > count && this.chosen.box) this.type(this.lastLetter);
    }
    this.moved();
  }

  key(event) {
    const { key, shiftKey } = event;
    const { chosen, view, data } = this;
    const command = event.ctrlKey || event.metaKey;
    const named = {
      "+": "in",
      "=": "in",
      "-": "out",
      Home: "fit",
      Delete: "remove",
      Backspace: "remove",
    };
    if (command && /^[zy]$/i.test(key)) this.actions[shiftKey || key === "y" ? "redo" : "undo"]();
    else if (command && key === "Enter" && chosen?.box) this.actions.accept();
    else if (command && !event.altKey) return;
    else if (key in ARROWS && chosen && data.editable) {
      const shift = ARROWS[key].map((sign) => sign * Math.max(1, Math.round(2 / view.zoom)));
      this.reshape(chosen, shiftKey ? 1 : -1, shift);
      this.nudged = true;
    } else if (key in ARROWS) view.pan(...ARROWS[key].map((sign) => sign * (shiftKey ? 10 : 60)));
    else if (key in named) this.actions[named[key]]();
    else if (key === "PageDown" || key === "PageUp") this.step(key === "PageUp" ? -1 : 1);
    else if (key === "Escape") this.abandon();
    else if (key === "Enter" && data.editable && chosen?.box)
      this.type(chosen.letter || this.lastLetter);
    else if (key === "Enter" && data.editable) {
      const [, , width, height] = view.visible();
      const letter = this.items.at(-1)?.box?.slice(2) ?? [40 / view.zoom, 40 / view.zoom];
      const size =
        this.tool === "column" ? [width, height] : data.mode === "lines" ? [width / 2, 0] : letter;
      this.create(
        ...[-0.5, 0.5].map((side) => view.within(view.centre.map((at, i) => at + side * size[i]))),
      );
    } else if ([...key].length === 1 && data.editable && chosen?.box) {
      event.stopPropagation();
      return this.type(""); // the key itself then lands in the field
    } else return;
    event.preventDefault();
    event.stopPropagation();
    this.moved();
  }

  paint() {
    const { view, data, gesture, chosen } = this;
    const paint = (item) => view[item.box ? "paintBox" : "paintLine"](item, item === chosen);
    view.begin();
    if (!this.bare) this.items.forEach(paint);
    if (chosen) paint(chosen);
    if (gesture?.kind === "create" && gesture.to) {
      const line = data.mode === "lines" && this.tool === "draw";
      const ends = [gesture.from, gesture.to];
      paint({ status: "doubtful", ...(line ? { points: ends } : { box: span(...ends) }) });
    }
    this.canvas.style.cursor = this.tool === "pan" ? "grab" : "crosshair";
    this.canvas.dataset.view = [...view.toPage([0, 0]), view.zoom].join();
    this.canvas.dataset.waiting = this.queue.length;
    this.paintControls();
  }

  paintControls() {
    const { data, chosen } = this;
    const find = (selector) => this.root.querySelector(selector);
    const lines = data.mode === "lines";
    for (const button of this.root.querySelectorAll("[data-tool]")) {
      button.ariaPressed = button.dataset.tool === this.tool;
      button.hidden = !data.editable || (button.dataset.tool === "column" && !lines);
    }
    find("[data-tool=draw]").textContent = lines ? "Line" : "Box";
    find("[data-do=bare]").ariaPressed = Boolean(this.bare);
    find(".editing").hidden = !data.editable;
    find("label").hidden = find("[data-do=accept]").hidden = lines;
    find("[data-do=accept]").disabled = !chosen?.letter || chosen.status === "accepted";
    find("[data-do=remove]").disabled = this.input.disabled = !chosen;
    if (!this.input.matches(":focus")) this.input.value = chosen?.letter ?? "";
    const described =
      chosen &&
      (lines
        ? `Line ${chosen.number ?? ""}: ${chosen.text || "no text"}`
        : `${chosen.letter || "No letter yet"}: ${chosen.status}`);
    const layer = chosen?.layer && chosen.layer !== "main" ? ` (${chosen.layer})` : "";
    const status = this.queue.length
      ? "Saving…"
      : (described && described + layer) || HINTS[this.tool === "draw" ? data.mode : this.tool];
    if (find("p").textContent !== status) find("p").textContent = status;
  }
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".viewer");
  if (!viewers.has(root)) viewers.set(root, new Viewer(root));
  const viewer = viewers.get(root);
  viewer.update(data, setStateValue);
  return () => {
    viewer.observer.disconnect();
    clearTimeout(viewer.timer);
  };
}
