// All that is shown of the chosen sentence: its links, heatmap, alternatives and other models.

import { latest, translate } from "./api.js";
import { $, html, save } from "./dom.js";
import { drawHeatmap } from "./heatmap.js";

export const UNSURE = 0.5; // about the lowest fifth of news sentences; see docs/model-card.md
const HINT = "Point at a cell to read its value.";
let chosen; // { links, request, model, models }, where `request` asks for this sentence alone

const drawAttention = latest(async (signal) => {
  const { request, model, links } = chosen;
  const [level, layer, head] = [$("#level").value, +$("#layer").value, +$("#head").value];
  const served = level === "word" && layer === model.layers - 1 && head === 0;
  if (!model.attention) {
    $("#heatmap").replaceChildren();
    $("#value").textContent = "This model has no attention: one state carries the whole sentence.";
    return;
  }
  const asked = { ...request, decoding: "attention", level, layer, head };
  const sentence = served ? links.sentence : (await translate(asked, signal)).sentences[0];
  $("#value").textContent = HINT;
  drawHeatmap($("#heatmap"), sentence.attention, (text, row) => {
    $("#value").textContent = text ?? HINT;
    if (served) links.light(text && "target", row);
  });
});

const listAlternatives = latest(async (signal) => {
  $("#alternatives ul").replaceChildren();
  if (!$("#alternatives").open) return;
  const { request, links } = chosen;
  const [found] = (await translate({ ...request, alternatives: 4 }, signal)).sentences;
  const others = [found.translation, ...found.alternatives].filter((text) => text !== links.sentence.translation);
  $("#alternatives ul").append(...(others.length ? others : ["None found."]).map((text) => html("li", {}, text)));
});

const compare = latest(async (signal) => {
  if (!$("#compare").open) return;
  const rows = chosen.models.map(async (model) => {
    const { translation } = await translate({ text: chosen.request.text, model: model.name }, signal);
    const recurrent = model.attention ? "LSTM with attention" : "LSTM";
    const kind = model.architecture === "transformer" ? "Transformer" : recurrent;
    return [html("dt", {}, `${kind} · ${model.name}`), html("dd", {}, translation)];
  });
  $("#compare dl").replaceChildren(...(await Promise.all(rows)).flat());
});

function offerHeads({ layers, heads, attention }) {
  const options = (count) => Array.from({ length: count }, (_, n) => html("option", {}, n));
  $("#layer").replaceChildren(...options(layers));
  $("#head").replaceChildren(...options(heads));
  $("#layer").value = layers - 1;
  for (const id of ["#level", "#layer", "#head", "#download"]) $(id).disabled = !attention;
}

/** Show a sentence, or nothing if there is no `choice`. */
export function inspect(choice) {
  const tasks = [drawAttention, listAlternatives, compare];
  $("#inspector").hidden = !choice;
  if (!choice) return tasks.forEach((task) => task.abort());
  if (choice.model !== chosen?.model) offerHeads(choice.model);
  chosen = choice;
  const { confidence } = choice.links.sentence;
  $("#confidence").textContent = `${confidence < UNSURE ? "low " : ""}confidence ${confidence.toFixed(2)}`;
  $("#linked-source").replaceChildren(...choice.links.render("source"));
  $("#linked-target").replaceChildren(...choice.links.render("target"));
  tasks.forEach((task) => task());
}

for (const id of ["#level", "#layer", "#head"]) $(id).onchange = drawAttention;
$("#alternatives").ontoggle = () => chosen && listAlternatives();
$("#compare").ontoggle = () => chosen && compare();
$("#download").onclick = () => {
  const file = new XMLSerializer().serializeToString($("#heatmap svg"));
  save(new Blob([file], { type: "image/svg+xml" }), "attention.svg");
};
