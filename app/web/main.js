// The two panes: typing, the translation, files and the glossary.

import { call, latest, showError, translate } from "./api.js";
import { $, html, save } from "./dom.js";
import { inspect, UNSURE } from "./inspector.js";
import { Links, pointThrough } from "./words.js";

const PAUSE_MS = 300;
let models = [];
let english = "";
let chosenIndex = 0;
let timer;

async function currentModel(signal) {
  if (!models.length) {
    const reply = await (await call("models", { signal })).json();
    models = reply.models.filter((model) => model.source_language === "ko" || model.name === reply.default);
    $("#model").replaceChildren(...models.map(({ name }) => html("option", {}, name)));
    $("#model").value = reply.default;
  }
  return models.find(({ name }) => name === $("#model").value);
}

function glossary() {
  const entries = $("#glossary").value.split("\n").flatMap((line, index) => {
    const [, korean, term] = line.match(/^(.+?)[=\t](.+)$/) ?? line.match(/^(.+?),(.+)$/) ?? [];
    if (!korean && line.trim()) throw new Error(`Write line ${index + 1} of the glossary as Korean = English.`);
    return korean ? [[korean.trim(), term.trim()]] : [];
  });
  return entries.length ? Object.fromEntries(entries) : undefined;
}

const update = latest(async (signal) => {
  const text = $("#source").value;
  $("#output").ariaBusy = true;
  try {
    const model = await currentModel(signal);
    const request = { text, model: model.name, glossary: glossary() };
    const decoding = model.attention ? "attention" : "beam";
    const reply = text ? await translate({ ...request, decoding }, signal) : undefined;
    showError();
    show(reply, request, model);
  } catch (error) {
    if (!signal.aborted) show(); // English that is not this text's would mislead
    throw error;
  } finally {
    if (!signal.aborted) $("#output").ariaBusy = false;
  }
});

function show({ translation = "", sentences = [] } = {}, request = { text: "" }, model = null) {
  const characters = [...request.text]; // offsets count code points
  const [output, mirror] = [new DocumentFragment(), new DocumentFragment()];
  const choosers = [];
  let done = 0;
  for (const [index, sentence] of sentences.entries()) {
    const links = new Links(sentence);
    const node = html("span", { class: "sentence" }, links.render("target"));
    if (!sentence.attention) node.tabIndex = 0;
    if (sentence.confidence < UNSURE) Object.assign(node, { title: "Low confidence" }).classList.add("unsure");
    const choose = () => {
      if (node.classList.contains("chosen")) return;
      $(".chosen")?.classList.remove("chosen");
      node.classList.add("chosen");
      chosenIndex = index;
      inspect({ links, request: { ...request, text: sentence.source }, model, models });
    };
    node.addEventListener("click", choose);
    node.addEventListener("focusin", choose);
    choosers.push(choose);
    const gap = characters.slice(done, sentence.start).join("");
    output.append(gap || (index ? " " : ""), node);
    mirror.append(gap, ...links.render("source", false));
    done = sentence.end;
  }
  const rest = characters.slice(done).join("");
  $("#output").replaceChildren(output, rest);
  $("#mirror").replaceChildren(mirror, model ? rest : $("#source").value);
  english = translation;
  $("#copy").disabled = !english;
  (choosers[chosenIndex] ?? choosers[0] ?? inspect)();
}

// The box is only ever read, so composition goes on undisturbed, and a pause in the middle of a
// syllable still translates: an input method holds the last one open until the next key.
function updateAfterPause() {
  update.abort();
  clearTimeout(timer);
  $("#status").textContent = "";
  $("#mirror").textContent = $("#source").value;
  timer = setTimeout(update, PAUSE_MS);
}

const translateFile = latest(async (signal, file) => {
  const body = new FormData();
  body.set("file", file);
  body.set("model", (await currentModel(signal)).name);
  body.set("glossary", JSON.stringify(glossary() ?? {}));
  showError();
  $("#status").textContent = `Translating ${file.name}…`;
  try {
    const name = file.name.replace(/\.[^.]*$/, ".en$&");
    save(await (await call("translate/file", { body, signal })).blob(), name);
    $("#status").textContent = `Saved ${name}`;
  } catch (error) {
    if (!signal.aborted) $("#status").textContent = "";
    throw error;
  }
});

for (const id of ["#source", "#glossary", "#key"]) $(id).oninput = updateAfterPause;
pointThrough($("#source"));
$("#model").onchange = update;
for (const example of $("#examples").children) {
  example.onclick = () => {
    $("#source").value = $("#mirror").textContent = example.textContent;
    update();
  };
}
$("#copy").onclick = async () => {
  getSelection().selectAllChildren($("#output")); // without HTTPS there is no clipboard API
  const copied = await navigator.clipboard?.writeText(english).then(() => true, () => false);
  if (copied) getSelection().removeAllRanges();
  $("#status").textContent = copied ? "Copied" : "Selected: press Ctrl+C";
};
$("#choose").onclick = () => $("#file").click();
$("#file").onchange = ({ target }) => {
  if (target.files.length) translateFile(target.files[0]);
  target.value = "";
};
document.ondragover = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  $("#drop").classList.add("dragging");
};
document.ondragleave = () => $("#drop").classList.remove("dragging");
document.ondrop = (event) => {
  const { files } = event.dataTransfer;
  $("#drop").classList.remove("dragging");
  if (!files.length) return;
  event.preventDefault();
  if (files.length > 1) showError(new Error("Drop one file at a time."));
  else translateFile(files[0]);
};
update();
