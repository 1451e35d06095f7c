// One board's names, clocks and chances, on a clear page for streaming software.
import { html } from "/shared/board.js";
import { asStale, chancesOf, follow, latestRound, query, remarkOf, roundOf, sideView } from "./live.js";
import { chancesView, classed } from "./widgets.js";

const main = document.querySelector("main");
let game = null;

follow(({ games }) => {
  const round = Number(query.round ?? latestRound(games)), board = Number(query.board ?? 1);
  game = games.find((each) => roundOf(each) === round && each.board === board) ?? (game && asStale(game));
  main.classList.toggle("stale", !game || game.is_stale);
  if (!game) return main.replaceChildren("Waiting for this board…");
  const remark = classed("remark", html("p", remarkOf(game)));
  return main.replaceChildren(sideView(game, "white"), sideView(game, "black"), ...chancesView(chancesOf(game)), remark);
});
