// A game with its variations. Of a node's children, the first goes on with its line.
import { moveLabel } from "./widgets.js";

export const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const UNKNOWN = { Event: "?", Site: "?", Date: "????.??.??", Round: "?", White: "?", Black: "?", Result: "*" };

function clockComment(seconds) {
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  return `{ [%clk ${parts.map((part, each) => String(part).padStart(each ? 2 : 1, "0")).join(":")}] }`;
}

export class GameTree {
  // It takes what the app sends, or what `toJSON` gave: nodes that name their parents by place.
  // `typedFields` names the settings that the user has given for this game.
  constructor({ fen = START, nodes = [], tags = {}, notes = [], unrated = [], typedFields = [], at = null } = {}) {
    Object.assign(this, { tags, notes, unrated, typedFields, root: { fen, children: [] } });
    const made = [];
    for (const { parent, ...move } of nodes) made.push(this.childOf(made[parent] ?? this.root, move));
    this.at = made[at] ?? this.root;
  }

  childOf(parent, move) {
    const known = parent.children.find((child) => child.uci === move.uci);
    if (!known) parent.children.push({ ...move, parent, children: [] });
    return known ?? parent.children.at(-1);
  }

  get line() {
    const nodes = [];
    for (let node = this.at; node.parent; node = node.parent) nodes.unshift(node);
    return nodes;
  }

  endOf(node) {
    return node.children.length ? this.endOf(node.children[0]) : node;
  }

  sibling(step) {
    const siblings = this.at.parent?.children ?? [this.at];
    return siblings.at((siblings.indexOf(this.at) + step) % siblings.length);
  }

  promote() {
    for (const node of this.line) node.parent.children = [node, ...node.parent.children.filter((each) => each !== node)];
    return this.at;
  }

  remove() {
    const { parent } = this.at;
    if (parent) parent.children = parent.children.filter((each) => each !== this.at);
    return parent;
  }

  // Writes the moves in PGN's order, with `onMove(node, label)` and `onVariation(parts)`.
  write(onMove, onVariation, first = this.root.children[0], isVariation = false) {
    const parts = [];
    for (let node = first, needsNumber = true; node; node = node.children[0]) {
      parts.push(onMove(node, moveLabel(node.san, node.fen, needsNumber)));
      const others = isVariation && node === first ? [] : node.parent.children.slice(1);
      parts.push(...others.map((other) => onVariation(this.write(onMove, onVariation, other, true))));
      needsNumber = others.length > 0;
    }
    return parts;
  }

  pgn(moreTags) {
    const setUp = this.root.fen === START ? {} : { SetUp: "1", FEN: this.root.fen };
    const tags = { ...UNKNOWN, ...this.tags, ...moreTags, ...setUp };
    const end = this.endOf(this.root);
    if (!end.isOriginalEnd || tags.Result === "*") tags.Result = end.result ?? "*";
    const head = Object.entries(tags).map(([name, value]) => `[${name} "${String(value).replace(/["\\]/g, "\\$&")}"]\n`);
    const withClock = (node, label) => (node.clock_s == null ? label : `${label} ${clockComment(node.clock_s)}`);
    const result = ["1-0", "0-1", "1/2-1/2"].includes(tags.Result) ? tags.Result : "*";
    return `${head.join("")}\n${[...this.write(withClock, (parts) => `(${parts.join(" ")})`), result].join(" ")}\n`;
  }

  toJSON() {
    const order = [...this.root.children], places = new Map();
    for (const node of order) {
      places.set(node, places.size);
      order.push(...node.children);
    }
    const nodes = order.map(({ parent, children, ...move }) => ({ ...move, parent: places.get(parent) ?? null }));
    const { tags, notes, unrated, typedFields } = this;
    return { fen: this.root.fen, nodes, tags, notes, unrated, typedFields, at: places.get(this.at) ?? null };
  }
}
