// A live round: all its boards, the latest swings, and how it may end.
import { drawBoard, html, svg } from "/shared/board.js";
import { chancesOf, follow, latestRound, query, remarkOf, roundOf, sideView } from "./live.js";
import { withQuery } from "./requests.js";
import { chancesView, classed, paragraphs, percent, row, squaresOf } from "./widgets.js";

const LEADERS_SHOWN = 10;

const find = (selector) => document.querySelector(selector);
let cards = new Map(); // By all that a card shows, so that only changed boards are drawn again.
let standingsRows = [];

// The overlay of a board of the latest round goes on to the next round. Any other keeps to its game.
function card(game, isOfLatestRound) {
  const board = svg("svg", { class: "board", viewBox: "0 0 360 360", role: "img" });
  drawBoard(board, game.position, { lit: squaresOf(game.last_move) });
  const place = isOfLatestRound ? { board: game.board } : { round: roundOf(game), board: game.board };
  const name = isOfLatestRound ? `Board ${game.board}` : `Round ${game.round ?? "?"}, board ${game.board}`;
  const href = withQuery("/live/overlay", { ...query, ...place, token: find(".boards").dataset.token });
  const link = Object.assign(html("a", "Overlay"), { href, target: "_blank", ariaLabel: `Overlay of ${name.toLowerCase()}` });
  const remark = classed("remark", html("span", [name, remarkOf(game)].filter(Boolean).join(" · ")));
  const foot = classed("side", html("p", "", remark, link));
  const parts = [sideView(game, "black"), board, sideView(game, "white"), ...chancesView(chancesOf(game)), foot];
  return classed(game.is_stale ? "stale" : "", html("article", "", ...parts));
}

function showBoards(games) {
  const before = cards, grid = find(".boards"), latest = latestRound(games);
  const inOrder = [...games].sort((one, other) => roundOf(other) - roundOf(one) || one.board - other.board);
  cards = new Map(inOrder.map((game) => {
    const key = JSON.stringify([game, latest]);
    return [key, before.get(key) ?? card(game, roundOf(game) === latest)];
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

function showStandings() {
  const all = find(".standings input");
  all.closest("label").hidden = standingsRows.length <= LEADERS_SHOWN;
  showTable("standings", all.checked ? standingsRows : standingsRows.slice(0, LEADERS_SHOWN));
}

find(".standings input").onchange = showStandings;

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
  standingsRows = teams.length ? [] : standings.map((each) => [each.player, each.points, each.expected.toFixed(1), percent(each.p_lead)]);
  showStandings();
  find(".cautions").replaceChildren(...paragraphs(cautions));
});
