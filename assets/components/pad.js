// A pad to write on. Its strokes are the text that tdcore/analysis/explanation/handwriting.py reads,
// sent whole each time that the pen is lifted.

const pads = new WeakMap();

function build(parent, { signs, most }) {
  const root = parent.appendChild(document.createElement("div"));
  root.className = "pad";
  root.innerHTML = `<svg viewBox="0 0 ${signs.length} ${signs.length}" role="img"
    aria-label="Drawing pad"><path/></svg><button>Clear</button>`;
  const [sheet, clear] = root.children;
  const pad = { text: "", sent: null, writing: false };

  pad.show = (text) => {
    const place = (point) => [...point].map((sign) => signs.indexOf(sign) + 0.5);
    const line = (stroke) => `M${stroke.match(/../g).map(place).join("L")}l0,0`;
    pad.text = text;
    sheet.firstChild.setAttribute("d", text.split(".").filter(Boolean).map(line).join(""));
  };
  const pointAt = (event) => {
    const box = sheet.getBoundingClientRect();
    return [(event.x - box.x) / box.width, (event.y - box.y) / box.height]
      .map((share) => signs[Math.floor(Math.min(Math.max(share, 0), 0.999) * signs.length)])
      .join("");
  };
  const add = (more) => pad.text.length + more.length <= most && pad.show(pad.text + more);
  const send = () => {
    pad.writing = false;
    pad.report((pad.sent = pad.text));
  };

  sheet.onpointerdown = (event) => {
    sheet.setPointerCapture(event.pointerId);
    pad.writing = true;
    add((pad.text && ".") + pointAt(event));
  };
  sheet.onpointermove = (event) => {
    if (pad.writing && !pad.text.endsWith(pointAt(event))) add(pointAt(event));
  };
  sheet.onlostpointercapture = send;
  clear.onclick = () => {
    pad.show("");
    send();
  };
  return pad;
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (!pads.has(parentElement)) pads.set(parentElement, build(parentElement, data));
  const pad = pads.get(parentElement);
  pad.report = (text) => setTriggerValue("drawing", { text });
  // An answer to an earlier stroke must not rub out a later one.
  if (pad.sent === data.text) pad.sent = null;
  if (pad.sent === null && !pad.writing) pad.show(data.text);
}
