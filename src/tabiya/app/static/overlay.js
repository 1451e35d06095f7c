// One board's names, clocks and chances, on a clear page for streaming software.
import { html } from "/shared/board.js";
import { chancesOf, follow, remarkOf, sideView } from "./live.js";
import { chancesView, classed } from "./widgets.js";

const main = document.querySelector("main");
const place = (new URLSearchParams(location.search).get("board") ?? 1) - 1;

follow(({ games }) => {
  const game = games.filter((each) => each.is_current)[place];
  main.classList.toggle("stale", !game || game.is_stale);
  if (!game) return main.childElementCount || main.replaceChildren("Waiting for this board…");
  const remark = classed("remark", html("p", remarkOf(game)));
  return main.replaceChildren(sideView(game, "white"), sideView(game, "black"), ...chancesView(chancesOf(game)), remark);
});
