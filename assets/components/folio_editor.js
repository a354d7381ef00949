// Boxes and lines on a folio. An edit shows at once and waits in a queue until the server has
// counted it as done, so none is lost when several come within one run of the page.

const token = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const span = (a, b) =>
  [0, 1].map((i) => Math.min(a[i], b[i])).concat([0, 1].map((i) => Math.abs(a[i] - b[i])));
const corners = ([x, y, width, height]) => [
  [x, y],
  [x + width, y + height],
];

function fromLine(point, points) {
  const gaps = points.slice(1).map((end, index) => {
    const [x, y] = points[index];
    const [dx, dy] = [end[0] - x, end[1] - y];
    const along = ((point[0] - x) * dx + (point[1] - y) * dy) / (dx * dx + dy * dy || 1);
    const share = Math.min(Math.max(along, 0), 1);
    return apart(point, [x + share * dx, y + share * dy]);
  });
  return Math.min(...gaps);
}

class FolioEditor {
  constructor(root) {
    this.root = root;
    this.canvas = root.querySelector("canvas");
    this.input = root.querySelector("input");
    this.view = new FolioCanvas(this.canvas);
    Object.assign(this, { id: token(), count: 0, queue: [], items: [], lastLetter: "" });
  }

  get chosen() {
    return this.items.find((item) => item.name === this.name);
  }

  update(data, setStateValue) {
    const before = this.data;
    Object.assign(this, { data, setStateValue });
    const turned = ["project", "page", "picture"].some((name) => before?.[name] !== data[name]);
    const switched = turned || before.mode !== data.mode;
    if (data.done[0] === this.id) this.queue = this.queue.filter((e) => e.id > data.done[1]);
    if (switched) Object.assign(this, { name: null, gesture: null, nudged: false });
    if (switched) this.tool = data.editable ? "draw" : "pan";
    if (switched || !(this.queue.length || this.gesture || this.nudged)) {
      this.items = structuredClone(data.items);
    }
    const heights = this.items.map((item) => item.box?.[3] ?? 0).sort((a, b) => a - b);
    // Labels on a crowded page hide the writing, so there they wait for a closer view.
    this.view.letterHeight = heights.length < 100 ? Infinity : heights[heights.length >> 1];
    if (turned) {
      Object.assign(this.view, { size: data.size, overview: null, detail: null });
      delete this.canvas.dataset.overview;
      delete this.canvas.dataset.detail;
      this.view.show(data.start);
    }
    if (data.open && (turned || data.open !== before.open) && data.open !== this.name) {
      this.name = data.open;
      const [x, y, width, height] = this.chosen?.box ?? data.start;
      const around = this.chosen ? 3 * Math.max(width, height) : 0;
      this.view.show([x - around, y - around, width + 2 * around, height + 2 * around]);
    }
    if (data.overview && !this.view.overview) this.load("overview", data.overview);
    if (data.detail && `${data.detail.box}` !== `${this.view.detail?.box}`)
      this.load("detail", data.detail);
    if (!data.overview && !this.view.overview) this.send();
    this.paint();
  }

  load(layer, { source, box }) {
    const { picture } = this.data;
    const image = new Image();
    image.onload = () => {
      if (picture !== this.data.picture) return;
      this.view[layer] = { image, box };
      this.canvas.dataset[layer] = box.join();
      // A message runs the page again, so none is sent just to say that the picture has come.
      layer === "overview" && this.view.needsDetail() ? this.moved() : this.paint();
    };
    image.src = source;
  }

  send() {
    const { view, data } = this;
    const message = {
      viewer: this.id,
      picture: view.overview ? data.picture : "",
      view: view.needsDetail() ? [...view.visible(), view.zoom * devicePixelRatio] : null,
      page: data.page,
      chosen: data.mode === "letters" ? this.name : null,
      edits: this.queue,
    };
    const text = JSON.stringify(message);
    if (text !== this.sent) this.setStateValue("message", JSON.parse(text));
    this.sent = text;
  }

  moved() {
    this.paint();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.send(), 80);
  }

  edit(edit) {
    if (!this.data.editable) return;
    this.queue.push({
      ...edit,
      id: ++this.count,
      project: this.data.project,
      page: this.data.page,
    });
    this.send();
    this.paint();
  }

  change(fields, edit) {
    if (!this.chosen || !this.data.editable) return;
    Object.assign(this.chosen, fields);
    this.edit({ ...edit, name: this.name });
  }

  relabel() {
    const letter = this.input.value.trim();
    if (!this.chosen || letter === this.chosen.letter) return;
    this.lastLetter = letter;
    this.change({ letter, status: letter ? "accepted" : "doubtful" }, { kind: "label", letter });
  }

  remove() {
    if (!this.chosen || !this.data.editable) return;
    const { name, points } = this.chosen;
    this.items = this.items.filter((item) => item.name !== name);
    this.name = null;
    this.edit({ kind: points ? "delete line" : "delete", name });
    this.canvas.focus();
  }

  // Let go of what is chosen. A box that was never given a letter goes with it.
  abandon() {
    if (this.chosen?.letter === "") this.remove();
    this.name = null;
  }

  // Save the chosen box or line where it now lies.
  save() {
    const { box, points, name } = this.chosen;
    if (box)
      return this.change({ box: box.map(Math.round) }, { kind: "box", box: box.map(Math.round) });
    this.chosen.points = points.map((point) => point.map(Math.round));
    this.chosen.name = this.name = this.chosen.points.join();
    this.edit({ kind: "line", name, points: this.chosen.points });
  }

  settle() {
    if (this.nudged && this.chosen) this.save();
    this.nudged = false;
  }

  create(from, to) {
    const box = span(from, to).map(Math.round);
    if (this.tool === "column") {
      this.tool = "draw";
      return this.edit({ kind: "column", box });
    }
    if (this.data.mode === "letters" && Math.min(box[2], box[3]) < 3) return;
    const points = from[0] < to[0] ? [from, to] : [to, from];
    const unlabelled = { box, letter: "", status: "doubtful" };
    const shape = this.data.mode === "lines" ? { points } : unlabelled;
    this.name = `${this.data.page}#${token()}`;
    this.items.push({ name: this.name, status: "accepted", ...shape });
    this.save();
  }

  // How well a point picks an item: lower is better, and Infinity is a miss.
  miss({ box, points }, point) {
    if (points)
      return fromLine(point, points) * this.view.zoom < 9 ? fromLine(point, points) : Infinity;
    const inside = point.every((at, axis) => at >= box[axis] && at <= box[axis] + box[axis + 2]);
    return inside ? box[2] * box[3] : Infinity;
  }

  // Move one end (0 or 1) of the chosen item, or with -1 the whole of it.
  reshape({ box, points }, end, shift) {
    const move = (point) => this.view.within(point.map((at, axis) => at + shift[axis]));
    if (box) {
      const moved = span(
        ...corners(box).map((at, index) => (end < 0 || end === index ? move(at) : at)),
      );
      if (Math.min(moved[2], moved[3]) >= 3) this.chosen.box = moved;
    } else if (end < 0) this.chosen.points = points.map(move);
    else if (end === 0)
      this.chosen.points = [
        move(points[0]),
        ...points.slice(1).filter(([x], i) => x > move(points[0])[0] || i === points.length - 2),
      ];
    else
      this.chosen.points = [
        ...points.slice(0, -1).filter(([x], i) => x < move(points.at(-1))[0] || !i),
        move(points.at(-1)),
      ];
  }

  step(by) {
    const index = this.items.indexOf(this.chosen);
    const next = this.items.at(index < 0 ? Math.min(by, 0) : (index + by) % this.items.length);
    if (!next) return;
    this.name = next.name;
    const middle = next.box ?? next.points[Math.floor(next.points.length / 2)];
    const [x, y, width, height] = this.view.visible();
    if (this.miss({ box: [x, y, 0.9 * width, 0.9 * height] }, middle.slice(0, 2)) === Infinity) {
      this.view.centre = middle.slice(0, 2);
    }
  }
}
