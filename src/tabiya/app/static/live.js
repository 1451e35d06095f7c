// What the grid of boards and the overlay share.
import { html } from "/shared/board.js";
import { ask, pause, withQuery } from "./requests.js";
import { classed } from "./widgets.js";

const POLL_MS = 100, RETRY_MS = 1000, PATIENCE_MS = 15000;

export const query = Object.fromEntries(new URLSearchParams(location.search));

export const asStale = (game) => ({ ...game, is_stale: true });

// Calls `show` with each state. If the app or its source is lost, the last one stays, as stale.
export async function follow(show) {
  let last = { games: [], swings: [], standings: [], matches: [], cautions: [] }, since = "";
  for (;;) {
    const state = await ask(withQuery("/api/live", { ...query, since }), { signal: AbortSignal.timeout(PATIENCE_MS) })
      .catch((error) => ({ problem: error.message, version: "" }));
    if (state) {
      since = state.version;
      if (state.games?.length) show(last = state);
      else show({ ...last, problem: state.problem, games: last.games.map(asStale) });
    }
    await pause(state && !state.games ? RETRY_MS : POLL_MS);
  }
}

export const roundOf = (game) => game.round ?? 0;

// A game of an earlier round is current too, for as long as it has no result.
export const latestRound = (games) => Math.max(0, ...games.filter((game) => game.is_current).map(roundOf));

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
