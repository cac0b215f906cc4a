// Draws each .chart from the JSON inside it.
let loading;

function loadPlotly() {
  loading ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: document.body.dataset.plotly });
    script.onload = resolve;
    script.onerror = reject;
    document.head.append(script);
  });
  return loading;
}

export async function draw(chart, figure = JSON.parse(chart.querySelector("script").textContent)) {
  chart.dataset.drawn = "";
  await loadPlotly();
  const plot = chart.querySelector("[data-plot]");
  const fresh = !plot.data;
  // A finger on a chart should scroll the page, not zoom the chart.
  if (matchMedia("(pointer: coarse)").matches) figure.layout.dragmode = false;
  await Plotly.react(plot, figure.data, figure.layout, { responsive: true, displayModeBar: false, showSendToCloud: false });
  if (!fresh) return;
  plot.on("plotly_click", ({ points: [point] }) => {
    if (point.customdata) chart.dispatchEvent(new CustomEvent("explant:point", { bubbles: true, detail: point }));
  });
  for (const button of chart.querySelectorAll("[data-format]")) {
    const filename = plot.getAttribute("aria-label").replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80);
    const size = { width: Math.max(plot.clientWidth, 640), height: plot.clientHeight };
    const scale = button.dataset.format === "png" ? 3 : 1;
    button.onclick = () => Plotly.downloadImage(plot, { format: button.dataset.format, filename, scale, ...size });
  }
}

// Draws a ring round a point that was clicked, in place of any earlier one.
export function ring(chart, { x, y }) {
  const plot = chart.querySelector("[data-plot]");
  const others = (plot.layout.shapes ?? []).filter((shape) => shape.name !== "clicked");
  const place = { xsizemode: "pixel", ysizemode: "pixel", xanchor: x, yanchor: y, x0: -11, x1: 11, y0: -11, y1: 11 };
  const line = { color: getComputedStyle(chart).color, width: 2 };
  Plotly.relayout(plot, { shapes: [...others, { name: "clicked", type: "circle", line, ...place }] });
}

export async function drawCharts() {
  // One at a time, so that the page answers clicks in between.
  for (const chart of document.querySelectorAll(".chart:not([data-drawn])")) {
    if (chart.isConnected && !chart.closest("details:not([open])") && !("drawn" in chart.dataset)) await draw(chart);
    await new Promise((resolve) => setTimeout(resolve));
  }
}

// A chart in a closed section has no width to be drawn at.
document.addEventListener("toggle", drawCharts, true);
