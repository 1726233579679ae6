/* exported Moves, emptyBoard, holds, toggled */

/** @type {(size: number) => Position} */
const emptyBoard = (size) => ({ size, givens: [], placed: [], blocked: [] });

/** @type {(squares: Square[], square: Square) => boolean} */
const holds = (squares, [column, row]) => squares.some(([c, r]) => c === column && r === row);

/**
 * The squares without this one if they hold it, and otherwise with it.
 * @type {(squares: Square[], square: Square) => Square[]}
 */
const toggled = (squares, square) =>
  holds(squares, square) ? squares.filter((other) => !holds([square], other)) : [...squares, square];

/** The positions so far, for undo and redo. */
class Moves {
  /** @type {Position[]} */
  past = [];
  /** @type {Position[]} */
  future = [];

  /** @param {Position} position */
  constructor(position) {
    this.now = position;
  }

  /** @param {Position} position */
  play(position) {
    if (JSON.stringify(position) === JSON.stringify(this.now)) return;
    this.past.push(this.now);
    this.now = position;
    this.future = [];
  }

  /** @returns Whether there was a move to undo. */
  undo() {
    return this.#shift(this.past, this.future);
  }

  redo() {
    return this.#shift(this.future, this.past);
  }

  /** @type {(from: Position[], to: Position[]) => boolean} */
  #shift(from, to) {
    const position = from.pop();
    if (!position) return false;
    to.push(this.now);
    this.now = position;
    return true;
  }
}
