// The board of the reports and of the app. Squares count from a1 as 0, as in python-chess.
export const SQUARE = 45;

// Text only ever goes in through textContent, so a name stays a name.
export function html(tag, text, ...children) {
  const element = document.createElement(tag);
  element.textContent = text;
  element.append(...children);
  return element;
}

export function svg(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

export function corner(square, flipped) {
  const seen = flipped ? 63 - square : square;
  return [SQUARE * (seen % 8), SQUARE * (7 - (seen >> 3))];
}

function arrow([origin, target, colour], flipped) {
  const [[x1, y1], [x2, y2]] = [origin, target].map((square) => corner(square, flipped));
  const length = Math.hypot(x2 - x1, y2 - y1), neck = length - 16;
  const angle = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
  return svg("path", {
    d: `M10 -3H${neck}V-9L${length} 0L${neck} 9V3H10Z`, fill: colour, opacity: 0.8,
    transform: `translate(${x1 + SQUARE / 2} ${y1 + SQUARE / 2}) rotate(${angle})`,
  });
}

export function drawBoard(element, fen, { flipped = false, arrows = [], lit = [] } = {}) {
  const [placement] = fen.split(" ");
  const ranks = placement.replace(/\d/g, (gap) => ".".repeat(gap)).split("/").reverse();
  const parts = [...ranks.join("")].flatMap((piece, square) => {
    const [x, y] = corner(square, flipped), file = square % 8, rank = square >> 3;
    const tile = (fill) => svg("rect", { x, y, width: SQUARE, height: SQUARE, fill });
    const label = (text, dx, dy) => svg("text", { x: x + dx, y: y + dy, "font-size": 8, fill: "#56626f" }, text);
    return [
      tile((file + rank) % 2 ? "#eef2f6" : "#a9bdd2"),
      lit.includes(square) && tile("#f0b23c66"),
      x === 0 && label(rank + 1, 1.5, 9),
      y === 7 * SQUARE && label("abcdefgh"[file], SQUARE - 6, SQUARE - 2),
      piece !== "." && svg("use", { href: `#piece-${piece}`, x, y, "data-square": square }),
    ].filter(Boolean);
  });
  element.replaceChildren(...parts, ...arrows.map((each) => arrow(each, flipped)));
  element.setAttribute("aria-label", `Board: ${placement}`);
}
