// A sentence as words that light up the words they are linked to.

import { html } from "./dom.js";

const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };

export class Links {
  words = { source: [], target: [] }; // for each side, every [index, element] that shows it

  constructor(sentence) {
    this.sentence = sentence;
  }

  /** The nodes of one side. It takes one stop of the Tab key; the arrows move along it. */
  render(side, focusable = true) {
    const { source, translation, attention } = this.sentence;
    const characters = [...(side === "source" ? source : translation)]; // spans count code points
    const nodes = [];
    const words = [];
    let done = 0;
    for (const [index, [start, end]] of (attention?.[`${side}_spans`] ?? []).entries()) {
      const text = characters.slice(Math.max(start, done), end).join("");
      const word = html("span", { class: "word" }, text);
      if (focusable) word.tabIndex = index ? -1 : 0;
      word.onpointerenter = word.onfocus = () => this.light(side, index);
      word.onpointerleave = word.onblur = () => this.light();
      word.onkeydown = (event) => words[index + ARROWS[event.key]]?.focus();
      words.push(word);
      this.words[side].push([index, word]);
      nodes.push(characters.slice(done, start).join(""), word);
      done = end;
    }
    return [...nodes, characters.slice(done).join("")];
  }

  light(from, pointed) {
    const { weights } = this.sentence.attention;
    for (const [side, words] of Object.entries(this.words)) {
      for (const [index, word] of words) {
        const [row, column] = side === "source" ? [pointed, index] : [index, pointed];
        word.style.setProperty("--link", from && side !== from ? weights[row][column] : 0);
        word.classList.toggle("pointed", side === from && index === pointed);
      }
    }
  }
}

/** Let the pointer reach the words that lie behind `cover`. */
export function pointThrough(cover) {
  let pointed;
  cover.onpointermove = cover.onpointerleave = ({ type, clientX, clientY }) => {
    const under = type === "pointermove" ? document.elementsFromPoint(clientX, clientY) : [];
    const word = under.find((element) => element.matches(".word"));
    if (word === pointed) return;
    pointed?.onpointerleave();
    (pointed = word)?.onpointerenter();
  };
}
