// The photograph under the viewer: where the view lies, and painting it. Points are [x, y] in the
// photograph's own pixels, and boxes are [x, y, width, height].

const COLOURS = { aside: "#6b4c9a",
  accepted: "#0060a8",
  doubtful: "#c24e00",
  excluded: "#767676",
  chosen: "#d0006f",
};
const MAX_ZOOM = 12;

class FolioCanvas {
  constructor(canvas) {
    this.canvas = canvas;
    this.size = [1, 1];
    this.centre = [0, 0];
    this.zoom = 1;
    this.overview = null;
    this.detail = null;
    this.letterHeight = 0;
  }

  get fitZoom() {
    const { clientWidth, clientHeight } = this.canvas;
    return Math.min(clientWidth / this.size[0], clientHeight / this.size[1]) || 1;
  }

  toScreen([x, y]) {
    return [
      (x - this.centre[0]) * this.zoom + this.canvas.clientWidth / 2,
      (y - this.centre[1]) * this.zoom + this.canvas.clientHeight / 2,
    ];
  }

  toPage([x, y]) {
    return [
      (x - this.canvas.clientWidth / 2) / this.zoom + this.centre[0],
      (y - this.canvas.clientHeight / 2) / this.zoom + this.centre[1],
    ];
  }

  within(point) {
    return point.map((value, axis) => Math.min(Math.max(value, 0), this.size[axis]));
  }

  visible() {
    const [left, top] = this.within(this.toPage([0, 0]));
    const corner = [this.canvas.clientWidth, this.canvas.clientHeight];
    const [right, bottom] = this.within(this.toPage(corner));
    return [left, top, right - left, bottom - top].map(Math.round);
  }

  show([x, y, width, height]) {
    const { clientWidth, clientHeight } = this.canvas;
    this.centre = [x + width / 2, y + height / 2];
    this.zoom = Math.min(clientWidth / width, clientHeight / height, MAX_ZOOM) || 1;
  }

  pan(across, down) {
    const [x, y] = this.centre;
    this.centre = this.within([x + across / this.zoom, y + down / this.zoom]);
  }

  zoomBy(factor, about = this.centre) {
    const zoom = Math.min(Math.max(this.zoom * factor, this.fitZoom), MAX_ZOOM);
    const moved = about.map((at, axis) => at + ((this.centre[axis] - at) * this.zoom) / zoom);
    this.centre = this.within(moved);
    this.zoom = zoom;
  }

  // Whether the screen has more pixels here than the overview can fill.
  needsDetail() {
    const sharpest = this.overview ? this.overview.image.width / this.size[0] : 1;
    return sharpest < 1 && this.zoom * devicePixelRatio > sharpest;
  }

  rectangle([x, y, width, height]) {
    return [...this.toScreen([x, y]), width * this.zoom, height * this.zoom];
  }

  begin() {
    const { canvas } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    this.pen = canvas.getContext("2d");
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = `14px ${getComputedStyle(canvas).fontFamily}`;
    for (const layer of [this.overview, this.detail]) {
      if (layer) this.pen.drawImage(layer.image, ...this.rectangle(layer.box));
    }
  }

  tag(text, x, y, colour) {
    const width = this.pen.measureText(text).width + 4;
    this.pen.fillStyle = "#ffffffe0";
    this.pen.fillRect(x, y - 15, width, 15);
    this.pen.fillStyle = colour;
    this.pen.fillText(text, x + 2, y - 3);
  }

  ink(status, chosen, layer = "main") {
    const colour = layer === "main" ? status : "aside";
    this.pen.strokeStyle = this.pen.fillStyle = COLOURS[chosen ? "chosen" : colour];
    this.pen.lineWidth = chosen ? 2.5 : 1.2;
    this.pen.setLineDash(status === "accepted" ? [] : [4, 3]);
  }

  handle([x, y]) {
    this.pen.fillRect(x - 4, y - 4, 8, 8);
  }

  paintBox({ box, letter, status, layer }, chosen) {
    const [x, y, width, height] = this.rectangle(box);
    const { clientWidth, clientHeight } = this.canvas;
    if (x > clientWidth || y > clientHeight || x + width < 0 || y + height < 0) return;
    this.ink(status, chosen, layer);
    if (!chosen && height < 14) this.pen.lineWidth = 0.5;
    this.pen.strokeRect(x, y, width, height);
    if (chosen)
      [
        [x, y],
        [x + width, y + height],
      ].forEach((corner) => this.handle(corner));
    if (letter && (chosen || this.letterHeight * this.zoom > 38)) {
      this.tag(letter, x, y + height + 16, this.pen.strokeStyle);
    }
  }

  paintLine({ points, status, number, layer }, chosen) {
    const onScreen = points.map((point) => this.toScreen(point));
    this.ink(status, chosen, layer);
    this.pen.lineWidth += 0.8;
    this.pen.beginPath();
    onScreen.forEach((point) => this.pen.lineTo(...point));
    this.pen.stroke();
    if (chosen) [onScreen[0], onScreen.at(-1)].forEach((end) => this.handle(end));
    if (number) this.tag(`${number}`, onScreen[0][0] - 24, onScreen[0][1], this.pen.strokeStyle);
  }
}
