// A photograph with each line tinted by its hand. A click on a line chooses it.

function drawn(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export default function ({ parentElement, data, setTriggerValue }) {
  const lines = data.lines.map((line) => {
    const look = { points: line.points.join(" "), fill: line.colour, stroke: line.colour };
    const outline = drawn("polygon", look, drawn("title", {}, line.title));
    outline.dataset.line = line.number;
    outline.classList.toggle("doubtful", !line.sure);
    outline.classList.toggle("chosen", line.number === data.chosen);
    outline.onclick = () => setTriggerValue("line", line.number);
    return outline;
  });
  const [width, height] = data.size;
  const frame = { viewBox: data.view.join(" "), role: "img", "aria-label": data.label };
  parentElement.querySelector("svg")?.remove();
  parentElement.append(
    drawn("svg", frame, drawn("image", { href: data.picture, width, height }), ...lines),
  );
}
