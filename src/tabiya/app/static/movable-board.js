// A board to move on: by drag, by two taps, or by typing. The app says which moves are legal.
import { SQUARE, corner, drawBoard, svg } from "/shared/board.js";
import { reporting } from "./requests.js";
import { squaresOf } from "./widgets.js";

const plain = (text) => text.replaceAll("0", "O").replace(/[x+#=!?\s-]/g, "");

// A piece's move may name its origin where it need not, as Ngf3 and Ng1f3 do, or fail to where it must.
function spellings({ move, uci }) {
  const origins = /^[KQRBN]/.test(move) ? ["", uci[0], uci[1], uci.slice(0, 2)] : [];
  return [plain(move), uci, ...origins.map((origin) => move[0] + origin + uci.slice(2))];
}

export class MovableBoard {
  #view = { moves: [] };
  #chosen = null;
  #dragged = null;

  // `legalMoves` promises those of the position shown, for a move that is made before they come.
  constructor(root, legalMoves, onMove) {
    Object.assign(this, { legalMoves, onMove, element: root.querySelector(".board") });
    this.dialog = root.querySelector(".promotion");
    this.element.onpointerdown = (event) => this.#press(event);
    this.element.onpointermove = (event) => this.#drag(event);
    this.element.onpointerup = (event) => this.#release(event);
    this.element.onpointercancel = () => { this.#dragged = null; this.#draw(); };
    // A tap would also click on the dialog that it opens.
    this.element.ontouchend = (event) => event.preventDefault();
    const form = this.form = root.querySelector(".typed");
    this.input = form.querySelector("input");
    let typing = Promise.resolve();
    form.onsubmit = (event) => {
      event.preventDefault();
      const text = this.input.value;
      this.input.value = "";
      typing = typing.then(() => reporting(form, () => this.#type(text)));
    };
  }

  show(view) {
    if (view.fen !== this.#view.fen) this.#chosen = this.#dragged = null;
    this.#view = view;
    this.#draw();
  }

  #draw() {
    const { fen, flipped, lastMove, arrows, moves } = this.#view;
    drawBoard(this.element, fen, { flipped, arrows, lit: [...squaresOf(lastMove), this.#chosen] });
    for (const [origin, target] of moves.map((move) => squaresOf(move.uci))) {
      const [cx, cy] = corner(target, flipped).map((edge) => edge + SQUARE / 2);
      if (origin === this.#chosen) this.element.append(svg("circle", { cx, cy, r: 6, fill: "#1d5fa888" }));
    }
    this.#movePiece();
  }

  #movePiece() {
    const piece = this.#dragged && this.element.querySelector(`[data-square="${this.#chosen}"]`);
    if (!piece) return;
    ["x", "y"].forEach((axis, each) => piece.setAttribute(axis, this.#dragged[each] - SQUARE / 2));
    this.element.append(piece);
  }

  #pointOf(event) {
    const { left, top, width } = this.element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top].map((pixels) => (8 * SQUARE * pixels) / width);
  }

  #squareOf(event) {
    const [file, row] = this.#pointOf(event).map((units) => Math.floor(units / SQUARE));
    if (Math.min(file, row) < 0 || Math.max(file, row) > 7) return null;
    return this.#view.flipped ? 7 - file + 8 * row : file + 8 * (7 - row);
  }

  #press(event) {
    if (event.button) return;
    const square = this.#squareOf(event), origin = this.#chosen;
    const piece = this.element.querySelector(`[data-square="${square}"]`)?.getAttribute("href").at(-1);
    const isOwn = piece && (piece < "a") === this.#view.fen.includes(" w ");
    this.#chosen = isOwn ? square : null;
    this.#dragged = isOwn ? this.#pointOf(event) : null;
    this.element.setPointerCapture(event.pointerId);
    this.#draw();
    if (!isOwn && origin !== null) this.#try(origin, square);
  }

  #drag(event) {
    this.#dragged &&= this.#pointOf(event);
    this.#movePiece();
  }

  #release(event) {
    const origin = this.#chosen, target = this.#squareOf(event), hasMoved = this.#dragged && target !== origin;
    this.#dragged = null;
    if (hasMoved) this.#chosen = null;
    this.#draw();
    if (hasMoved) this.#try(origin, target);
  }

  async #try(origin, target) {
    await reporting(this.form, async () => {
      const fitting = (await this.legalMoves()).filter((move) => `${squaresOf(move.uci)}` === `${[origin, target]}`);
      const letter = fitting.length > 1 ? await this.#promotion() : "";
      const move = fitting.find((each) => each.uci.slice(4) === letter);
      if (move) this.onMove(move);
    });
  }

  #promotion() {
    this.dialog.returnValue = "";
    this.dialog.showModal();
    return new Promise((resolve) => { this.dialog.onclose = () => resolve(this.dialog.returnValue); });
  }

  // Capitals decide first, as "bc4" may be a pawn's move or a bishop's.
  async #type(text) {
    const moves = await this.legalMoves(), wanted = plain(text);
    const readings = [
      (move) => spellings(move).includes(wanted),
      (move) => spellings(move).some((each) => each.toLowerCase() === wanted.toLowerCase()),
    ];
    const fitting = readings.map((fits) => moves.filter(fits)).find((found) => found.length);
    if (!fitting) throw new Error(`“${text}” is no legal move here. Write it as Nf3, e8=Q or g1f3.`);
    if (fitting.length > 1) throw new Error(`“${text}” could be ${fitting.map((each) => each.move).join(" or ")}.`);
    this.onMove(fitting[0]);
  }
}
