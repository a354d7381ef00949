// A book as a strip: a bar for each folio, coloured line by line. Tab reaches it once, and the arrow
// keys move within it.

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function gradient(bands) {
  const lines = bands.reduce((sum, [, count]) => sum + count, 0);
  let at = 0;
  const stops = bands.map(([colour, count]) => {
    const from = at;
    at += (100 * count) / lines;
    return `${colour} ${from}% ${at}%`;
  });
  return stops.length ? `linear-gradient(${stops})` : "";
}

function bar(folio, place, data) {
  const button = element("button", { title: folio.title, ariaLabel: folio.title });
  button.style.backgroundImage = gradient(folio.bands);
  const label = place % data.labelEvery ? "" : folio.label;
  return element("li", {}, button, element("span", { textContent: label, ariaHidden: true }));
}

function key([name, colour]) {
  const swatch = element("i", {});
  swatch.style.background = colour;
  return element("li", {}, swatch, element("bdi", { textContent: name }));
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".codex") ?? element("div", { className: "codex" });
  const content = JSON.stringify([data.folios, data.hands]);
  if (root.content !== content) {
    root.content = content;
    root.style.setProperty("--across", data.across);
    root.style.setProperty("--height", `${data.height}px`);
    const bars = data.folios.map((folio, place) => bar(folio, place, data));
    root.replaceChildren(
      element("ul", { className: "key", ariaLabel: "Hands" }, ...data.hands.map(key)),
      element("ol", { className: "strip", ariaLabel: "Folios" }, ...bars),
    );
    parentElement.append(root);
  }
  const buttons = [...root.querySelectorAll("button")];
  const mark = (chosen) =>
    buttons.forEach((button, place) => {
      button.ariaPressed = place === chosen;
      button.tabIndex = place === chosen ? 0 : -1;
    });
  mark(data.chosen);
  buttons.forEach((button, place) => {
    button.onclick = () => {
      mark(place);
      setTriggerValue("folio", data.folios[place].name);
    };
    button.onkeydown = (event) => {
      const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -data.across, ArrowDown: data.across };
      const next = buttons[place + moves[event.key]];
      if (!next) return;
      event.preventDefault();
      next.focus();
    };
  });
}
