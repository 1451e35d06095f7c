// Small views that several pages share.
import { html } from "/shared/board.js";

export const percent = (share) => `${Math.round(100 * share)}%`;

export const classed = (className, element) => Object.assign(element, { className });

export const paragraphs = (texts) => texts.map((text) => html("p", text));

export function button(text, onclick, properties = {}) {
  return Object.assign(html("button", text), { type: "button", onclick }, properties);
}

// The first `texts` cells are words, and the others numbers.
export function row(cells, texts = 1) {
  return html("tr", "", ...cells.map((cell, column) => classed(column < texts ? "text" : "", html("td", "", cell))));
}

export function chancesView(chances) {
  const parts = chances.map((share) => {
    const part = html("i", "");
    part.style.width = `${100 * share}%`;
    return part;
  });
  const words = ["White", "Draw", "Black"].map((name, each) => html("span", `${name} ${percent(chances[each])}`));
  return [classed("bar", html("div", "", ...parts)), classed("shares", html("p", "", ...words))];
}

const squareNamed = (name) => "abcdefgh".indexOf(name[0]) + 8 * (name[1] - 1);

export const squaresOf = (uci) => (uci ? [uci.slice(0, 2), uci.slice(2, 4)].map(squareNamed) : []);

// Numbers a move, given the position after it.
export function moveLabel(san, fen, needsNumber = true) {
  const [, turn, , , , number] = fen.split(" ");
  if (turn === "b") return `${number}.${san}`;
  return needsNumber ? `${number - 1}...${san}` : san;
}
