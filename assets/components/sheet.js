// A sheet of small pictures. Tab reaches it once; the arrow keys move within it, Space or Enter
// chooses, and Shift extends a choice.

const sheets = new WeakMap();

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function tileOf(item, data) {
  const tile = element(
    data.select === "none" ? "div" : "button",
    { className: "tile", title: item.title },
    element("img", { src: item.picture, alt: item.title, height: data.size, draggable: false }),
    element("span", { className: "caption", textContent: item.caption }),
  );
  const cell = element("li", {}, tile);
  if (item.link) {
    const words = "Open on its folio";
    cell.append(element("a", { href: item.link, target: "_blank", title: words, ariaLabel: words }));
  }
  return cell;
}

function neighbour(cells, place, key) {
  const across = cells.filter((cell) => cell.offsetTop === cells[0].offsetTop).length;
  const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across };
  const target = { Home: 0, End: cells.length - 1 }[key] ?? place + moves[key];
  return cells[target] ? target : null;
}

function build(root, data) {
  const cells = data.items.map((item) => tileOf(item, data));
  const ids = data.items.map((item) => item.id);
  const count = element("span", { role: "status" });
  const sheet = { content: data.content, chosen: new Set(), sent: null, report: null };
  let anchor = 0;

  sheet.paint = () => {
    if (data.select === "none") return;
    cells.forEach((cell, place) => (cell.firstChild.ariaPressed = sheet.chosen.has(ids[place])));
    count.textContent = `${sheet.chosen.size} chosen`;
  };
  const change = (chosen) => {
    sheet.chosen = new Set(chosen);
    sheet.sent = JSON.stringify([...sheet.chosen].sort((a, b) => a - b));
    sheet.paint();
    sheet.report(JSON.parse(sheet.sent));
  };
  const enter = (place) =>
    cells.forEach((cell, other) => {
      for (const control of cell.querySelectorAll("a, button")) {
        control.tabIndex = other === place || data.select === "none" ? 0 : -1;
      }
    });
  const choose = (place, extend) => {
    const others = [...sheet.chosen].filter((id) => id !== ids[place]);
    if (data.select === "one") change([ids[place]]);
    else if (extend) {
      change([...others, ...ids.slice(Math.min(anchor, place), Math.max(anchor, place) + 1)]);
    } else change(sheet.chosen.has(ids[place]) ? others : [...others, ids[place]]);
    anchor = place;
  };

  if (data.select !== "none") {
    cells.forEach((cell, place) => {
      cell.firstChild.onfocus = () => enter(place);
      cell.firstChild.onclick = (event) => choose(place, event.shiftKey);
      cell.onkeydown = (event) => {
        const target = neighbour(cells, place, event.key);
        if (target === null) return;
        event.preventDefault();
        cells[target].firstChild.focus();
      };
    });
  }
  enter(0);
  root.replaceChildren(element("ul", { className: "sheet", ariaLabel: data.label }, ...cells));
  if (data.select === "many" && cells.length) {
    const all = () => change([...sheet.chosen, ...ids]);
    root.append(
      element(
        "div",
        { className: "bar" },
        element("button", { textContent: "Choose all shown", onclick: all }),
        element("button", { textContent: "Choose none", onclick: () => change([]) }),
        count,
      ),
    );
  }
  return sheet;
}

export default function ({ data, parentElement, setStateValue }) {
  const root =
    parentElement.querySelector(".root") ??
    parentElement.appendChild(element("div", { className: "root" }));
  let sheet = sheets.get(root);
  if (sheet?.content !== data.content) sheets.set(root, (sheet = build(root, data)));
  sheet.report = (chosen) => setStateValue("choice", { token: data.token, chosen });
  // An answer to an earlier click must not undo a later one.
  if (sheet.sent === null || sheet.sent === JSON.stringify(data.chosen)) {
    sheet.chosen = new Set(data.chosen);
    sheet.sent = null;
  }
  sheet.paint();
}
