/* exported SearchFilm */

/** The core's search as a film: for each step the board, the words, and the stack of frames in bits. */
class SearchFilm {
  static MASKS = ["rows", "rising", "falling", "allowed", "untried"];
  speed = 3;

  /**
   * @param {Search} search
   * @param {Board} board
   * @param {HTMLElement} stack
   */
  constructor({ start, steps, ending }, board, stack) {
    this.start = start;
    this.steps = steps;
    this.ending = ending;
    this.board = board;
    this.last = steps.length;
    this.lines = linesOf(start.view.size);
    /** The column that the givens leave no row, or 0. With one, the search does not start. */
    this.closed = start.allowed.indexOf(0) + 1;
    /**
     * For each step: the top frame, which points to the one below, and the last row tried in it.
     * @type {{frame: Frame, tried: number}[]}
     */
    this.states = [{ frame: { column: 1, row: 0, masks: [0, 0, 0], untried: start.first }, tried: 0 }];
    for (const step of steps) {
      const { frame } = this.states[this.states.length - 1];
      this.states.push(step === 0
        ? { frame: frame.below ?? frame, tried: frame.row }
        : { frame: { column: frame.column + 1, row: step[0], masks: step.slice(1, 4), untried: step[4], below: frame }, tried: 0 });
    }
    stack.style.setProperty("--size", String(start.view.size));
    stack.innerHTML = `<h2>The stack: one frame a column</h2>
      <div class="tables">
        <table id="top-frame"></table>
        <table id="all-frames">
          <thead><tr>${["col", ...SearchFilm.MASKS].map((name) => `<th>${name}</th>`).join("")}</tr></thead>
          <tbody id="frames"></tbody>
        </table>
      </div>
      <p class="small">The rightmost bit is the bottom row. <i>rows</i>, <i>rising</i> and <i>falling</i> are attacked from the
      left, and <i>allowed</i> is what the givens and blocked squares leave. A new frame has
      <code>untried = allowed &amp; ~(rows | rising | falling)</code>.</p>
      <p class="small keys">Keys: Space plays, ← and → step, Home and End jump, + and − set the speed.</p>`;
    // Where every mask of every frame would be too small to read, only the top frame is shown whole.
    const SMALLEST_PIXELS = 13, tables = stack.children[1];
    new ResizeObserver(() => {
      tables.classList.toggle("narrow", tables.clientWidth < SMALLEST_PIXELS * (3.1 * start.view.size + 9));
    }).observe(stack.children[0]);
  }

  /** @param {number} at */
  show(at) {
    const stack = this.#stackAt(at), top = stack[stack.length - 1];
    this.board.show(this.#view(stack, this.states[at].tried));
    this.#drawStack(stack);
    const words = this.#describe(at, top);
    if (at < this.last) return words;
    if (this.ending === "solved") return `${words} Every column has a queen: solved.`;
    if (this.ending !== "unsolvable") return `${words} The trace was cut short here.`;
    return `${words} ${this.closed ? "So" : "Nothing is left to try, so"} there is no solution.`;
  }

  /**
   * The frames from column 1 on, each with the row of its queen if it has one, and the rows that it has left.
   * @param {number} at
   */
  #stackAt(at) {
    const stack = [];
    let { tried } = this.states[at], queen = 0;
    for (let frame = /** @type {Frame | undefined} */ (this.states[at].frame); frame; frame = frame.below) {
      stack.unshift({ ...frame, queen, untried: (frame.untried >> tried) << tried });
      queen = tried = frame.row;
    }
    return stack;
  }

  /** @param {number} line */
  #name(line) {
    return line - 1 + this.start.view.origin;
  }

  /** @type {(column: number, row: number, ...kinds: Mark[]) => boolean} */
  #startsWith(column, row, ...kinds) {
    return this.start.view.marks.some(([kind, c, r]) => c === column && r === row && kinds.includes(kind));
  }

  /** @type {(at: number, top: Frame) => string} */
  #describe(at, top) {
    const { view, fault } = this.start, { tried } = this.states[at], column = `Column ${this.#name(top.column)}`;
    const rows = this.lines.filter((row) => (top.untried >> (row - 1)) & 1).map((row) => String(this.#name(row)));
    const choices = `row${rows.length > 1 ? "s" : ""} ${new Intl.ListFormat("en-GB").format(rows)}`;
    if (fault) return `The search does not start: ${fault}.`;
    if (this.closed) return `The givens and blocked squares leave column ${this.#name(this.closed)} no row.`;
    if (at === 0) return `The search goes from left to right, lowest row first. ${column} can take ${choices}.`;
    if (this.steps[at - 1] === 0) {
      const action = this.#startsWith(top.column, tried, "given") ? "Go back past the given" : "Lift the queen";
      const left = rows.length ? `${choices} still` : "no more rows";
      return `${action} at ${nameSquare(view, top.column, tried)}. ${column} has ${left} to try.`;
    }
    const action = this.#startsWith(top.column - 1, top.row, "given") ? "Take the given" : "Place a queen";
    const placing = `${action} at ${nameSquare(view, top.column - 1, top.row)}.`;
    if (top.column > view.size) return placing;
    return `${placing} ${column} ${rows.length ? `can take ${choices}` : "has no open row: a dead end"}.`;
  }

  /** @type {(stack: (Frame & {queen: number})[], tried: number) => View} */
  #view(stack, tried) {
    const { view, fault, reach } = this.start, top = stack[stack.length - 1];
    if (fault) return view;
    if (this.closed) return { ...view, strokes: [["dead", [this.closed, 1], [this.closed, view.size], 1]] };
    const fixed = view.marks.filter(([kind]) => kind !== "attacked"), isFull = top.column > view.size;
    const queens = [
      ...fixed.filter(([kind]) => kind === "given").map(([, column, row]) => [column, row]),
      ...stack.filter(({ queen }) => queen).map(({ column, queen }) => [column, queen]),
    ];
    /** @type {(column: number, row: number) => Mark | null} */
    const markOf = (column, row) => {
      if (fixed.some(([, c, r]) => c === column && r === row)) return null;
      if (stack[column - 1]?.queen === row) return "placed";
      if (column === top.column && row === tried) return "lifted";
      if (column === top.column && (top.untried >> (row - 1)) & 1) return "open";
      return !isFull && queens.some(([c, r]) => (reach[r - 1][Math.abs(c - column)] >> (row - 1)) & 1) ? "attacked" : null;
    };
    const marks = [...fixed];
    for (const column of this.lines) {
      for (const row of this.lines) {
        const kind = markOf(column, row);
        if (kind) marks.push([kind, column, row]);
      }
    }
    return {
      ...view,
      marks,
      strokes: isFull ? [] : [[top.untried ? "focus" : "dead", [top.column, 1], [top.column, view.size], 1]],
      legend: [...fixed.map(([kind]) => kind), "placed", "lifted", "attacked", "open", "focus", "dead"],
    };
  }

  /** @param {Frame[]} stack */
  #drawStack(stack) {
    const { size } = this.start.view, top = Math.min(stack.length, size);
    /** @type {(mask: number) => string} */
    const bits = (mask) => `<td>${mask.toString(2).padStart(size, "0").replaceAll("1", "<b>1</b>")}</td>`;
    /** @type {(frame?: Frame) => string[]} */
    const cells = (frame) => frame
      ? [...frame.masks, this.start.allowed[frame.column - 1], frame.untried].map(bits)
      : SearchFilm.MASKS.map(() => "<td></td>");
    // Every column always has a table row, so that nothing below the table moves.
    element("frames", HTMLElement).innerHTML = this.lines.map((column) =>
      `<tr class="${column === stack.length ? "top" : ""}"><th>${this.#name(column)}</th>${cells(stack[column - 1]).join("")}</tr>`).join("");
    const rows = cells(stack[top - 1]).map((cell, i) => `<tr><th>${SearchFilm.MASKS[i]}</th>${cell}</tr>`);
    element("top-frame", HTMLElement).innerHTML = `<caption>frame ${this.#name(top)}</caption>${rows.join("")}`;
  }
}
