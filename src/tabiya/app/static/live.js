// What the grid of boards and the overlay share.
import { html } from "/shared/board.js";
import { GONE } from "./requests.js";
import { classed } from "./widgets.js";

// Calls `show` with each state. If the app or its source is lost, the last one stays, as stale.
export function follow(show) {
  let last = { games: [], swings: [], standings: [], matches: [], cautions: [] };
  const showStale = (problem) => show({ ...last, problem, games: last.games.map((game) => ({ ...game, is_stale: true })) });
  const events = new EventSource(`/api/live${location.search}`);
  events.onmessage = ({ data }) => {
    const state = JSON.parse(data);
    if (state.games?.length) show(last = state);
    else showStale(state.problem);
    if (!state.games) events.onerror = null;
    else events.onerror = () => showStale(GONE);
  };
  events.onerror = () => showStale(GONE);
}

function clock(seconds) {
  if (seconds === null) return "";
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const padded = (part) => String(part).padStart(2, "0");
  return hours ? `${hours}:${padded(minutes)}:${padded(rest)}` : `${minutes}:${padded(rest)}`;
}

export function sideView(game, colour) {
  const isToMove = game.result === "*" && game.position.includes(` ${colour[0]} `);
  const name = html("span", `${game[colour] ?? "?"} `, html("small", game[`${colour}_elo`] ?? ""));
  return classed("side", html("p", "", name, html(isToMove ? "strong" : "span", `${isToMove ? "● " : ""}${clock(game[`${colour}_clock_s`])}`)));
}

export const chancesOf = (game) => [game.p_white, game.p_draw, game.p_black];

export function remarkOf(game) {
  const result = game.result === "*" ? "" : game.result.replaceAll("1/2", "½");
  return [result, game.is_stale ? "Stale" : ""].filter(Boolean).join(" · ");
}
