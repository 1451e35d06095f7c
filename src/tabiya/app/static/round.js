// A live round: all its boards, the latest swings, and how it may end.
import { drawBoard, html, svg } from "/shared/board.js";
import { chancesOf, follow, remarkOf, sideView } from "./live.js";
import { withQuery } from "./requests.js";
import { chancesView, classed, paragraphs, percent, row, squaresOf } from "./widgets.js";

const find = (selector) => document.querySelector(selector);
const query = Object.fromEntries(new URLSearchParams(location.search));
let cards = new Map(); // By all that a card shows, so that only changed boards are drawn again.

function card(game, place) {
  const board = svg("svg", { class: "board", viewBox: "0 0 360 360", role: "img" });
  drawBoard(board, game.position, { lit: squaresOf(game.last_move) });
  const href = withQuery("/live/overlay", { ...query, board: place + 1, token: find(".boards").dataset.token });
  const link = Object.assign(html("a", "Overlay"), { href, target: "_blank", ariaLabel: `Overlay of board ${place + 1}` });
  const foot = classed("side", html("p", "", classed("remark", html("span", `Board ${place + 1} ${remarkOf(game)}`)), link));
  const parts = [sideView(game, "black"), board, sideView(game, "white"), ...chancesView(chancesOf(game)), foot];
  return classed(game.is_stale ? "stale" : "", html("article", "", ...parts));
}

function showBoards(games) {
  const before = cards, grid = find(".boards");
  cards = new Map(games.map((game, place) => {
    const key = JSON.stringify([game, place]);
    return [key, before.get(key) ?? card(game, place)];
  }));
  [...cards.values()].forEach((each, place) => {
    if (!grid.children[place]) grid.append(each);
    else if (grid.children[place] !== each) grid.children[place].replaceWith(each);
  });
  while (grid.children.length > cards.size) grid.lastChild.remove();
}

function showTable(name, rows, texts) {
  find(`.${name}`).hidden = !rows.length;
  find(`.${name} tbody`).replaceChildren(...rows.map((cells) => row(cells, texts)));
}

follow(({ games, swings, standings, matches, problem, cautions }) => {
  const current = games.filter((game) => game.is_current), rounds = new Set([null, ...current.map((game) => game.round)]);
  Object.assign(find(".problem"), { hidden: !problem, textContent: `${problem}${games.length ? " The last good boards stay." : ""}` });
  showBoards(current);
  showTable("swings", swings.map((swing) => {
    const { white, black } = games[swing.game - 1];
    return [`${white ?? "?"} – ${black ?? "?"}`, swing.label, percent(swing.white_score_before), percent(swing.white_score_after)];
  }), 2);
  const teams = matches.filter((match) => rounds.has(match.round));
  showTable("matches", teams.map((match) => [
    `${match.home} – ${match.away}`, `${match.home_points}–${match.away_points}`,
    `${match.home_expected.toFixed(1)}–${match.away_expected.toFixed(1)}`, ...[match.p_home, match.p_tie, match.p_away].map(percent),
  ]));
  showTable("standings", teams.length ? [] : standings.map((each) => [each.player, each.points, each.expected.toFixed(1), percent(each.p_lead)]));
  find(".cautions").replaceChildren(...paragraphs(cautions));
});
