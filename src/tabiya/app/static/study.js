// A study's scores and intervals, while they narrow.
import { html, svg } from "/shared/board.js";
import { ask, pause, reporting, withQuery } from "./requests.js";
import { classed, percent } from "./widgets.js";

const POLL_MS = 1500, MOST_CELLS = 200;
const section = document.querySelector(".status");
const find = (selector) => section.querySelector(selector);
const x = (share) => `${100 * share}%`;
const countedGames = (count) => `${count.toLocaleString("en")} ${count === 1 ? "game" : "games"}`;

function cellView(cell) {
  const picture = svg("svg", { "aria-hidden": true });
  picture.append(svg("line", { class: "even", x1: "50%", x2: "50%", y1: 0, y2: "100%" }));
  if (cell.games) picture.append(
    svg("line", { class: "interval", x1: x(cell.anytime_low), x2: x(cell.anytime_high), y1: "50%", y2: "50%" }),
    svg("circle", { cx: x(cell.score), cy: "50%", r: 5 }),
  );
  const score = `${percent(cell.score)} (${percent(cell.anytime_low)} to ${percent(cell.anytime_high)})`;
  const figures = cell.games ? `${score} in ${countedGames(cell.games)}` : "No games yet";
  const about = [cell.condition, cell.counts_for && `for ${cell.counts_for}`].filter(Boolean).join(", ");
  return classed("cell", html("div", "", html("span", `${cell.start} `, html("small", about)), picture, html("span", figures)));
}

function show(status) {
  const more = status.cells.length > MOST_CELLS ? [`These are the first ${MOST_CELLS} cells. The report has all.`] : [];
  find(".headline").textContent = status.title;
  find(".games").textContent = `${status.games.toLocaleString("en")} of ${countedGames(status.planned)} played.`;
  find(".verdicts").textContent = [...status.verdicts, ...more].join(" ");
  find(".cells").replaceChildren(...status.cells.slice(0, MOST_CELLS).map(cellView));
}

let status;
do {
  await reporting(section, async () => {
    status = await ask(withQuery("/api/studies/status", { path: section.dataset.path }));
    if (status) show(status);
  });
  await pause(POLL_MS);
} while (status?.state === "running" || document.querySelector(".job[data-state=running]"));
