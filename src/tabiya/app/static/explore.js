// The board's page: a game tree, what the app says of its current position, and play against a model.
import { html } from "/shared/board.js";
import { GameTree } from "./game-tree.js";
import { MovableBoard } from "./movable-board.js";
import { onSubmit, post, reporting } from "./requests.js";
import { button, chancesView, paragraphs, percent, row, squaresOf } from "./widgets.js";

const DEPTHS = [8, 12, 16], LIKELY_MOVES = 5, STORED = "tabiya-board";
const PEOPLE = "#d0682a", ENGINE = "#1d5fa8";
const GAME_FIELDS = ["white_elo", "black_elo", "pool", "time_control"];
const TAGS = { white_elo: "WhiteElo", black_elo: "BlackElo", time_control: "TimeControl" };
const find = (selector) => document.querySelector(selector);
const form = find(".settings"), depths = "hasEngine" in find(".desk").dataset ? DEPTHS : [];
const board = new MovableBoard(find(".stage"), async () => (await quick).moves, play);
let tree, flipped, lastGame, ownSettings, explored, quick, visits = 0;

const settings = () => Object.fromEntries(new FormData(form));
const presentGame = () => ({ tree: tree.toJSON(), settings: settings() });
const firstSettings = Object.fromEntries(GAME_FIELDS.map((name) => [name, settings()[name]]));
const turn = () => tree.at.fen.split(" ")[1];

function setSettings(values) {
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
}

function request() {
  const { white_elo, black_elo, pool, time_control, white_minutes, black_minutes } = settings(), { line } = tree;
  const [white_clock_s, black_clock_s] = [white_minutes, black_minutes].map((minutes) => (minutes === "" ? null : 60 * minutes));
  const moves = line.map((node) => node.uci), clocks_s = line.map((node) => node.clock_s ?? null);
  const seed = Math.floor(Math.random() * 2 ** 32);
  return { fen: tree.root.fen, moves, clocks_s, white_clock_s, black_clock_s, white_elo, black_elo, pool, time_control: time_control || null, seed };
}

// A model claims a draw as soon as it can. Any other game may go on.
function endingOf({ ending, result, draw_claim }) {
  if (draw_claim && settings().model_plays) return { ending: draw_claim, result: "1/2-1/2" };
  return { ending, result };
}

function endingInWords(position) {
  const { ending } = endingOf(position);
  if (ending) return `The game is over: ${ending}.`;
  return position.draw_claim ? `A draw can be claimed: ${position.draw_claim}.` : "";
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

function ratingNotes() {
  const sides = tree.unrated.filter((side) => !tree.typedFields.includes(`${side.toLowerCase()}_elo`));
  return sides.length ? [`This game gives no rating for ${sides.join(" or ")}. The chances rest on a guess until you set the ratings above.`] : [];
}

function showPosition() {
  const moves = explored?.moves ?? [], hasHints = settings().hints === "shown";
  const marked = [[moves[0], PEOPLE], [moves.find((move) => move.engine_rank === 1), ENGINE]];
  const arrows = marked.filter(([move]) => move && hasHints).map(([move, colour]) => [...squaresOf(move.uci), colour]);
  board.show({ fen: tree.at.fen, lastMove: tree.at.uci, flipped, arrows, moves });
  Object.assign(find(".hints"), { hidden: !hasHints, inert: !explored, ariaBusy: `${!explored}` });
  find(".ending").textContent = explored ? endingInWords(explored) : "";
  if (!explored) return;
  find(".chances").replaceChildren(...chancesView(explored.chances));
  const candidates = moves.filter((move, place) => place < LIKELY_MOVES || move.engine_rank);
  const focused = find(".candidates :focus")?.textContent;
  find(".candidates tbody").replaceChildren(...candidates.map(candidateRow));
  [...find(".candidates").querySelectorAll("button")].find((each) => each.textContent === focused)?.focus();
  const depth = explored.depth ? `, and the blue one the engine's at depth ${explored.depth}` : "";
  find(".depth").textContent = moves.length ? `The orange arrow is people's choice${depth}.` : "";
  find(".cautions").replaceChildren(...paragraphs([...tree.notes, ...ratingNotes(), ...explored.cautions]));
}

function showTree() {
  const move = (node, label) => button(label, () => visit(node), { tabIndex: -1, ariaCurrent: node === tree.at ? "step" : null });
  find(".tree").replaceChildren(...tree.write(move, (parts) => html("span", "", "(", ...parts, ")")));
  find(".tree").scrollTop = (find(".tree [aria-current]")?.offsetTop ?? 0) - find(".tree").clientHeight / 2;
  const names = [tree.tags.White, tree.tags.Black].filter((name) => name && name !== "?");
  find(".players").textContent = [names.join(" – "), `${turn() === "w" ? "White" : "Black"} to move`].filter(Boolean).join(". ");
  find(".undo").hidden = !lastGame;
  find(".undo").textContent = lastGame?.isBeforeDeletion ? "Undo the deletion" : "Back to the last game";
}

function store() {
  const text = JSON.stringify({ tree, flipped, lastGame, ownSettings, settings: settings() });
  for (const storage of [sessionStorage, localStorage]) storage.setItem(STORED, text);
}

// The answer without an engine comes first. Deeper ones follow, for as long as the position stays.
async function visit(node, modelMayMove = false) {
  const own = ++visits;
  tree.at = node ?? tree.at;
  explored = null;
  const asked = request(), visited = tree.at;
  quick = post("/api/board/position", asked).then((answer) => {
    visited.result = endingOf(answer).result ?? undefined;
    return answer;
  });
  const modelMoves = modelMayMove && settings().model_plays === turn();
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
      if (visited.result) return store();
      if (modelMoves && depth === (depths[0] ?? null)) return play(answer.moves.find((move) => move.uci === answer.drawn_move));
    }
  });
}

function play({ uci, move, fen }) {
  if (lastGame) lastGame.isBeforeDeletion = false;
  visit(tree.childOf(tree.at, { uci, san: move, fen }), true);
}

// A game says what it knows. The rest is as the user last set it, and never the last game's.
function load(sent) {
  lastGame = presentGame();
  const namesPlayers = [sent.tags?.White, sent.tags?.Black].some((name) => name && name !== "?");
  const typedFields = namesPlayers ? [] : Object.keys(ownSettings).filter((name) => !(name in (sent.settings ?? {})));
  tree = new GameTree({ ...sent, typedFields });
  tree.endOf(tree.root).isOriginalEnd = true;
  setSettings({ ...firstSettings, ...ownSettings, white_minutes: "", black_minutes: "", ...sent.settings });
  visit(tree.root, !sent.nodes?.length);
}

// Deletions in a row are undone together.
function removeMove() {
  if (!tree.at.parent) return;
  if (!lastGame?.isBeforeDeletion) lastGame = { ...presentGame(), isBeforeDeletion: true };
  visit(tree.remove());
}

// Only what the user typed for this game becomes a tag. Any other setting is a guess.
async function pgn() {
  const { time_control_tag } = await quick.catch(() => ({})), values = { ...settings(), time_control: time_control_tag };
  const typed = tree.typedFields.filter((name) => TAGS[name] && values[name]);
  return tree.pgn(Object.fromEntries(typed.map((name) => [TAGS[name], values[name]])));
}

const KEYS = {
  ArrowLeft: () => visit(tree.at.parent),
  ArrowRight: () => visit(tree.at.children[0]),
  ArrowUp: () => visit(tree.sibling(-1)),
  ArrowDown: () => visit(tree.sibling(1)),
  Home: () => visit(tree.root),
  End: () => visit(tree.endOf(tree.at)),
  Delete: removeMove,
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
  find(".copied").textContent = "";
  await navigator.clipboard.writeText(each.dataset.copy === "fen" ? tree.at.fen : await pgn());
  find(".copied").textContent = `The ${each.dataset.copy.toUpperCase()} is copied.`;
};
form.onchange = ({ target }) => {
  if (GAME_FIELDS.includes(target.name)) {
    ownSettings[target.name] = target.value;
    tree.typedFields = [...new Set([...tree.typedFields, target.name])];
  }
  if (target.name === "model_plays" && target.value) flipped = target.value === "w";
  visit(tree.at, target.name === "model_plays");
};
onSubmit(find(".paste"), async (fields) => load(await post("/api/board/pasted", Object.fromEntries(fields))));
onSubmit(find(".odds"), async (fields) => load(await post("/api/board/odds", { fen: tree.at.fen, squares: fields.get("squares") })));
find(".new").onclick = () => load({});
find(".undo").onclick = () => {
  const earlier = lastGame;
  lastGame = presentGame();
  tree = new GameTree(earlier.tree);
  setSettings(earlier.settings);
  visit();
};

// A tab keeps its own game, and a new tab begins with the latest of any.
const stored = JSON.parse(sessionStorage.getItem(STORED) ?? localStorage.getItem(STORED) ?? "{}");
({ flipped = false, lastGame, ownSettings = {} } = stored);
tree = new GameTree(stored.tree);
setSettings(stored.settings ?? {});
visit(tree.at, !tree.at.children.length);

const chosen = Object.fromEntries(new URLSearchParams(location.search));
if (chosen.game) {
  history.replaceState(null, "", location.pathname);
  post("/api/board/game", chosen).then(load, (error) => { find(".paste [role=alert]").textContent = error.message; find(".paste").scrollIntoView(); });
}
