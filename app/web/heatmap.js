// One sentence's attention as an SVG that also stands alone as a file.

import { svg } from "./dom.js";

const VIRIDIS = await (await fetch(new URL("viridis.json", import.meta.url))).json();
const FONT_SIZE = 14;
const LABEL_LENGTH = 24;
const LEGEND_WIDTH = 120;
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `${FONT_SIZE}px sans-serif`;

const colour = (weight) => VIRIDIS[Math.round(weight * (VIRIDIS.length - 1))];
const widest = (labels) => Math.max(0, ...labels.map((text) => ruler.measureText(text).width));
const axis = (attributes, text) =>
  svg("text", { class: "axis", fill: "#666", "font-size": 12, ...attributes }, text);

function label(token) {
  const characters = [...token.replace(/[\p{Cc}\ufffe\uffff]/gu, "\ufffd")];
  const cut = characters.length > LABEL_LENGTH;
  return cut ? `${characters.slice(0, LABEL_LENGTH - 1).join("")}…` : characters.join("");
}

function legend(top) {
  const stops = Array.from({ length: 11 }, (_, n) =>
    svg("stop", { offset: n / 10, "stop-color": colour(n / 10) }),
  );
  return [
    svg("linearGradient", { id: "scale" }, stops),
    axis({ x: 0, y: top + 9 }, "0"),
    svg("rect", { x: 12, y: top, width: LEGEND_WIDTH, height: 9, rx: 4, fill: "url(#scale)" }),
    axis({ x: LEGEND_WIDTH + 18, y: top + 9 }, "1 attention"),
  ];
}

/** Draw into `frame`. `onPoint(text, row)` is told of the cell under the pointer or the keys. */
export function drawHeatmap(frame, attention, onPoint) {
  const [columns, rows] = [attention.source_tokens.map(label), attention.target_tokens.map(label)];
  const slant = Math.ceil(widest(columns) * 0.71);
  const [left, top] = [Math.ceil(widest(rows)) + 40, slant + 44];
  const room = Math.floor((frame.clientWidth - left - slant) / columns.length);
  const size = Math.max(20, Math.min(room, rows.length > 12 ? 28 : 38));
  const [width, height] = [size * columns.length, size * rows.length];

  const cells = attention.weights.map((weights, y) =>
    weights.map((weight, x) => {
      const box = { x: x * size + 1, y: y * size + 1, width: size - 2, height: size - 2, rx: 3 };
      const title = svg("title", {}, `${rows[y]} ← ${columns[x]}: ${weight.toFixed(2)}`);
      const cell = svg("rect", { ...box, class: "cell", fill: colour(weight) }, title);
      cell.onpointermove = cell.onclick = () => point(y, x); // not on entering, which a scroll does too
      return cell;
    }),
  );
  let at = [0, -1];
  function point(y, x) {
    frame.querySelector(".pointed")?.classList.remove("pointed");
    cells[y]?.[x].classList.add("pointed");
    onPoint(cells[y]?.[x].textContent, y);
    if (cells[y]) at = [y, x];
  }
  frame.onpointerleave = frame.onblur = () => point();
  frame.onkeydown = (event) => {
    const [y, x] = MOVES[event.key]?.map((step, side) => Math.max(0, at[side] + step)) ?? [];
    if (!cells[y]?.[x]) return;
    event.preventDefault();
    point(y, x);
    cells[y][x].scrollIntoView({ block: "nearest", inline: "nearest" });
  };

  const grid = svg(
    "g",
    { transform: `translate(${left} ${top})` },
    axis({ x: width / 2, y: 14 - top, "text-anchor": "middle" }, "source"),
    axis({ transform: `translate(${14 - left} ${height / 2}) rotate(-90)`, "text-anchor": "middle" }, "translation"),
    columns.map((text, x) => svg("text", { transform: `translate(${(x + 0.5) * size} -8) rotate(-45)` }, text)),
    rows.map((text, y) => svg("text", { x: -8, y: (y + 0.5) * size + 5, "text-anchor": "end" }, text)),
    cells.flat(),
    legend(height + 16),
  );
  const sheet = { width: left + Math.max(width + slant, LEGEND_WIDTH + 90), height: top + height + 36 };
  const paper = svg("rect", { ...sheet, class: "paper", fill: "#fff" });
  frame.replaceChildren(svg("svg", { ...sheet, "font-family": "sans-serif", "font-size": FONT_SIZE }, paper, grid));
}
