// The board's page: a game tree, what the app says of its current position, and play against a model.
import { html } from "/shared/board.js";
import { GameTree } from "./game-tree.js";
import { MovableBoard } from "./movable-board.js";
import { onSubmit, post, reporting } from "./requests.js";
import { button, chancesView, paragraphs, percent, row, squaresOf } from "./widgets.js";

const DEPTHS = [8, 12, 16], LIKELY_MOVES = 5, STORED = "tabiya-board";
const PEOPLE = "#d0682a", ENGINE = "#1d5fa8";
const find = (selector) => document.querySelector(selector);
const form = find(".settings"), depths = "hasEngine" in find(".desk").dataset ? DEPTHS : [];
const board = new MovableBoard(find(".stage"), () => legalMoves, play);
let tree, flipped, lastGame, explored, legalMoves, visits = 0;

const settings = () => Object.fromEntries(new FormData(form));
const turn = () => tree.at.fen.split(" ")[1];

function setSettings(values) {
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
}

// The minutes left replace the clocks after each side's last move.
function request() {
  const { white_elo, black_elo, pool, time_control, white_minutes, black_minutes } = settings(), { line } = tree;
  const clocks_s = line.map((node, ply) => {
    const minutes = node.fen.includes(" b ") ? white_minutes : black_minutes;
    return minutes !== "" && ply >= line.length - 2 ? 60 * minutes : node.clock_s ?? null;
  });
  const seed = Math.floor(Math.random() * 2 ** 32), moves = line.map((node) => node.uci);
  return { fen: tree.root.fen, moves, clocks_s, white_elo, black_elo, pool, time_control: time_control || null, seed };
}

function evaluation({ eval_cp, mate }) {
  if (mate !== null) return `#${mate}`;
  return eval_cp === null ? "" : `${eval_cp > 0 ? "+" : ""}${(eval_cp / 100).toFixed(2)}`;
}

function candidateRow(move) {
  const cells = row([
    button(move.move, () => play(move)),
    percent(move.probability),
    html(move.engine_rank === 1 ? "strong" : "span", evaluation(move)),
    move.practical_score === null ? "" : percent(move.practical_score),
    move.likely_reply ? `${move.likely_reply} (${percent(move.reply_probability)})` : "",
  ]);
  cells.lastChild.className = "text";
  return cells;
}

function showPosition() {
  const moves = explored?.moves ?? [], hasHints = settings().hints === "shown";
  const marked = [[moves[0], PEOPLE], [moves.find((move) => move.engine_rank === 1), ENGINE]];
  const arrows = marked.filter(([move]) => move && hasHints).map(([move, colour]) => [...squaresOf(move.uci), colour]);
  board.show({ fen: tree.at.fen, lastMove: tree.at.uci, flipped, arrows, moves });
  Object.assign(find(".hints"), { hidden: !hasHints, inert: !explored, ariaBusy: `${!explored}` });
  find(".ending").textContent = explored?.ending ? `The game is over: ${explored.ending}.` : "";
  if (!explored) return;
  find(".chances").replaceChildren(...chancesView(explored.chances));
  const candidates = moves.filter((move, place) => place < LIKELY_MOVES || move.engine_rank);
  const focused = find(".candidates :focus")?.textContent;
  find(".candidates tbody").replaceChildren(...candidates.map(candidateRow));
  [...find(".candidates").querySelectorAll("button")].find((each) => each.textContent === focused)?.focus();
  const depth = explored.depth ? `, and the blue one the engine's at depth ${explored.depth}` : "";
  find(".depth").textContent = moves.length ? `The orange arrow is people's choice${depth}.` : "";
  find(".cautions").replaceChildren(...paragraphs([...tree.notes, ...explored.cautions]));
}

function showTree() {
  const move = (node, label) => button(label, () => visit(node), { tabIndex: -1, ariaCurrent: node === tree.at ? "step" : null });
  find(".tree").replaceChildren(...tree.write(move, (parts) => html("span", "", "(", ...parts, ")")));
  find(".tree").scrollTop = (find(".tree [aria-current]")?.offsetTop ?? 0) - find(".tree").clientHeight / 2;
  const names = [tree.tags.White, tree.tags.Black].filter((name) => name && name !== "?");
  find(".players").textContent = [names.join(" – "), `${turn() === "w" ? "White" : "Black"} to move`].filter(Boolean).join(". ");
  find(".undo").hidden = !lastGame;
}

function store() {
  const text = JSON.stringify({ tree, flipped, lastGame, settings: settings() });
  for (const storage of [sessionStorage, localStorage]) storage.setItem(STORED, text);
}

// The answer without an engine comes first. Deeper ones follow, for as long as the position stays.
async function visit(node, modelMayMove = false) {
  const own = ++visits;
  tree.at = node ?? tree.at;
  explored = null;
  const asked = request(), quick = post("/api/board/position", asked);
  const modelMoves = modelMayMove && settings().model_plays === turn();
  legalMoves = quick.then(({ moves }) => moves, () => []);
  store();
  showTree();
  showPosition();
  await reporting(find(".panel"), async () => {
    for (const depth of [null, ...depths]) {
      const answer = await (depth ? post("/api/board/position", { ...asked, depth }) : quick);
      if (own !== visits) return;
      explored = answer;
      find(".trouble").textContent = "";
      showPosition();
      if (answer.ending) return;
      if (modelMoves && depth === (depths[0] ?? null)) return play(answer.moves.find((move) => move.uci === answer.drawn_move));
    }
  });
}

function play({ uci, move, fen }) {
  visit(tree.childOf(tree.at, { uci, san: move, fen }), true);
}

function load(sent) {
  lastGame = { tree: tree.toJSON(), settings: settings() };
  tree = new GameTree(sent);
  tree.endOf(tree.root).isOriginalEnd = true;
  setSettings({ white_minutes: "", black_minutes: "", ...sent.settings });
  visit(tree.root, !sent.nodes?.length);
}

const KEYS = {
  ArrowLeft: () => visit(tree.at.parent),
  ArrowRight: () => visit(tree.at.children[0]),
  ArrowUp: () => visit(tree.sibling(-1)),
  ArrowDown: () => visit(tree.sibling(1)),
  Home: () => visit(tree.root),
  End: () => visit(tree.endOf(tree.at)),
  Delete: () => visit(tree.remove()),
  p: () => visit(tree.promote()),
  m: () => board.input.focus(),
  f: () => { flipped = !flipped; store(); showPosition(); },
};

document.onkeydown = (event) => {
  const isIdleInput = event.target === board.input && !board.input.value && /^(Arrow|Home|End)/.test(event.key);
  const isTyping = event.target.matches("input, textarea, select, dialog *") && !isIdleInput;
  const scrolls = /^Arrow(Up|Down)/.test(event.key) && !tree.at.parent?.children[1];
  if (!KEYS[event.key] || isTyping || scrolls || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[event.key]();
};
for (const each of document.querySelectorAll("[data-key]")) each.onclick = KEYS[each.dataset.key];
for (const each of document.querySelectorAll("[data-copy]")) each.onclick = async () => {
  const { white_elo, black_elo } = settings();
  const pgn = () => tree.pgn({ WhiteElo: white_elo, BlackElo: black_elo });
  await navigator.clipboard.writeText(each.dataset.copy === "fen" ? tree.at.fen : pgn());
  find(".copied").textContent = `The ${each.dataset.copy.toUpperCase()} is copied.`;
};
form.onchange = ({ target }) => {
  if (target.name === "model_plays" && target.value) flipped = target.value === "w";
  visit(tree.at, target.name === "model_plays");
};
onSubmit(find(".paste"), async (fields) => load(await post("/api/board/pasted", Object.fromEntries(fields))));
onSubmit(find(".odds"), async (fields) => load(await post("/api/board/odds", { fen: tree.at.fen, squares: fields.get("squares") })));
find(".new").onclick = () => load({});
find(".undo").onclick = () => {
  const earlier = lastGame;
  lastGame = { tree: tree.toJSON(), settings: settings() };
  tree = new GameTree(earlier.tree);
  setSettings(earlier.settings);
  visit();
};

// A tab keeps its own game, and a new tab begins with the latest of any.
const stored = JSON.parse(sessionStorage.getItem(STORED) ?? localStorage.getItem(STORED) ?? "{}");
({ flipped = false, lastGame } = stored);
tree = new GameTree(stored.tree);
setSettings(stored.settings ?? {});
visit(tree.at, !tree.at.children.length);

const chosen = Object.fromEntries(new URLSearchParams(location.search));
if (chosen.game) {
  history.replaceState(null, "", location.pathname);
  post("/api/board/game", chosen).then(load, (error) => { find(".paste [role=alert]").textContent = error.message; find(".paste").scrollIntoView(); });
}
