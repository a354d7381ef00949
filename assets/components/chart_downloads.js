// Saves the Plotly chart above as SVG or PNG. Plotly's own export leaves the font out, and with it
// every sign that only Cardo has.

const PNG_SCALE = 3;

async function asDataUri(blob) {
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onload = resolve;
    reader.readAsDataURL(blob);
  });
  return reader.result;
}

async function svgFile(chart) {
  const size = { width: chart.clientWidth, height: chart.clientHeight };
  const svg = await window.Plotly.toImage(chart, { format: "svg", imageDataOnly: true, ...size });
  const font = await asDataUri(await (await fetch("fonts/Cardo104s.ttf")).blob());
  const face = `<style>@font-face{font-family:Cardo;src:url(${font})}</style>`;
  const ground = '<rect width="100%" height="100%" fill="white"/>';
  return new Blob([svg.replace(">", `>${face}${ground}`)], { type: "image/svg+xml" });
}

async function pngFile(chart) {
  const image = new Image();
  image.src = await asDataUri(await svgFile(chart));
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

export default function ({ data, parentElement }) {
  const row = document.createElement("div");
  for (const [kind, make] of [["svg", svgFile], ["png", pngFile]]) {
    const button = row.appendChild(document.createElement("button"));
    button.textContent = kind.toUpperCase();
    button.ariaLabel = `Download ${data.name} as ${kind.toUpperCase()}`;
    button.onclick = async () => {
      const block = parentElement.host.closest('[data-testid="stVerticalBlock"]');
      const link = document.createElement("a");
      link.href = URL.createObjectURL(await make(block.querySelector(".js-plotly-plot")));
      link.download = `${data.name}.${kind}`;
      link.click();
      URL.revokeObjectURL(link.href);
    };
  }
  parentElement.querySelector(".downloads")?.remove();
  row.className = "downloads";
  parentElement.append(row);
}
