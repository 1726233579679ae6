/* exported Cursor */

/** Turns clicks, taps and keys on the board into a square and a tool. One square at a time is in the order of Tab. */
class Cursor {
  /** @type {Square} */
  #square = [1, 1];
  #hadFocus = false;
  #board;
  #use;

  /**
   * @param {Board} board
   * @param {(square: Square, tool?: Tool) => void} use With no tool, it is the chosen one.
   */
  constructor(board, use) {
    this.#board = board;
    this.#use = use;
    board.squares.setAttribute("aria-describedby", "keys");
    board.squares.onclick = (event) => this.#point(event);
    board.squares.oncontextmenu = (event) => this.#point(event, "block");
    board.squares.onkeydown = (event) => this.#press(event);
    // A new size makes new squares, and so loses the focus.
    new MutationObserver(() => this.#moveTo(this.#square, this.#hadFocus)).observe(board.squares, { childList: true });
    document.addEventListener("focusin", ({ target }) => {
      this.#hadFocus = target instanceof Node && board.squares.contains(target);
    });
  }

  /** @type {(event: MouseEvent, tool?: Tool) => void} */
  #point(event, tool) {
    const { column, row } = event.target instanceof HTMLElement ? event.target.dataset : {};
    if (!column) return;
    event.preventDefault();
    this.#moveTo([Number(column), Number(row)], true);
    this.#use(this.#square, tool);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const [column, row] = this.#square, { size } = this.#board;
    /** @type {Record<string, Square | undefined>} */
    const steps = {
      ArrowLeft: [column - 1, row], ArrowRight: [column + 1, row], ArrowUp: [column, row + 1], ArrowDown: [column, row - 1],
      Home: [1, row], End: [size, row], PageUp: [column, size], PageDown: [column, 1],
    };
    const { key, altKey, ctrlKey, metaKey } = event, step = steps[key];
    if (altKey || ctrlKey || metaKey) return;
    if (step) this.#moveTo(step, true);
    else if (key === "Enter" || key === " ") this.#use(this.#square);
    else if (key.toLowerCase() === "x") this.#use(this.#square, "block");
    else return;
    event.preventDefault();
  }

  /** @type {(square: Square, takesFocus: boolean) => void} */
  #moveTo(square, takesFocus) {
    const [column, row] = square.map((line) => Math.max(1, Math.min(this.#board.size, line)));
    const old = this.#board.squares.querySelector("[tabindex]"), cell = this.#board.cell(column, row);
    this.#square = [column, row];
    cell.tabIndex = 0;
    if (takesFocus) cell.focus();
    if (old !== cell) old?.removeAttribute("tabindex");
  }
}
