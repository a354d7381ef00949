// A Plotly chart redrawn in place. Streamlit's own is built anew, and blinks, whenever it changes.
// Plotly is the copy that Streamlit loaded for the still chart, which a page must have shown first.

export default function ({ data, parentElement }) {
  const figure = JSON.parse(data.figure);
  const chart =
    parentElement.querySelector(".chart") ?? parentElement.appendChild(document.createElement("div"));
  chart.classList.add("chart");
  chart.role = "img";
  chart.ariaLabel = data.alt;
  chart.style.height = `${figure.layout.height}px`;
  window.Plotly?.react(chart, figure.data, figure.layout, { staticPlot: true });
}
