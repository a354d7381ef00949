// Pictures of one letter's pixels, side by side. Pointing reads a value, and a click picks the pixel.
// The keyboard has the page's own row and column boxes.

function panelOf(panel, side, pick) {
  const figure = document.createElement("figure");
  const [title, image, reading] = ["figcaption", "img", "output"].map((tag) =>
    figure.appendChild(document.createElement(tag)),
  );
  const pixelAt = (event) =>
    [event.offsetY / image.clientHeight, event.offsetX / image.clientWidth].map((share) =>
      Math.min(side - 1, Math.max(0, Math.floor(share * side))),
    );
  title.textContent = panel.title;
  Object.assign(image, { src: panel.picture, alt: panel.alt, draggable: false });
  image.onpointermove = (event) => {
    const [row, column] = pixelAt(event);
    const value = panel.values[row][column].toFixed(2);
    reading.textContent = `row ${row + 1}, column ${column + 1}: ${value}`;
  };
  image.onpointerleave = () => (reading.textContent = "");
  image.onclick = (event) => pick(pixelAt(event));
  return figure;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const row =
    parentElement.querySelector(".row") ?? parentElement.appendChild(document.createElement("div"));
  row.className = "row";
  row.style = `--side: ${data.side}; --row: ${data.pixel[0]}; --column: ${data.pixel[1]}`;
  const pick = (pixel) => setTriggerValue("pixel", pixel);
  row.replaceChildren(...data.panels.map((panel) => panelOf(panel, data.side, pick)));
}
