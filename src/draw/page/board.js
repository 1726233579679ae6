/* exported Board, element, linesOf, nameSquare, unbroken */

/**
 * The element with this id, which must be of this type.
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page lacks #${id}`);
}

/** @param {number} size */
const linesOf = (size) => Array.from({ length: size }, (_, i) => i + 1);

/** @type {(view: View, column: number, row: number) => string} */
const nameSquare = ({ origin }, column, row) => `(${column - 1 + origin}, ${row - 1 + origin})`;

/** Keeps the two numbers of each square on one line. @param {string} words */
const unbroken = (words) => words.replace(/(\(\d+,) (?=\d+\))/g, "$1\u00a0");

const QUEEN =
  '<path d="M.28 .7L.15 .34L.33 .53L.33 .25L.45 .51L.5 .21L.55 .51L.67 .25L.67 .53L.85 .34L.72 .7z"/>' +
  '<path d="M.28 .7h.44l.05 .13q0 .03-.03 .03h-.48q-.03 0-.03-.03z"/>' +
  [[0.14, 0.31], [0.32, 0.22], [0.5, 0.18], [0.68, 0.22], [0.86, 0.31]]
    .map(([x, y]) => `<circle cx="${x}" cy="${y}" r=".048"/>`).join("");

/**
 * The meaning of each mark, and its shape on a unit square. No two differ in colour alone.
 * @type {Record<Mark, [string, string]>}
 */
const MARKS = {
  given: ["given queen", QUEEN],
  placed: ["queen", QUEEN],
  supposed: ["queen to try", `<rect x=".05" y=".05" width=".9" height=".9" rx=".14"/>${QUEEN}`],
  lifted: ["lifted queen", QUEEN],
  blocked: ["blocked", '<rect width="1" height="1"/><path d="M.3 .3l.4 .4m0-.4l-.4 .4"/>'],
  attacked: ["attacked", '<circle cx=".5" cy=".5" r=".09"/>'],
  open: ["open", '<circle cx=".5" cy=".5" r=".22"/>'],
  wrong: ["leads nowhere", '<circle cx=".5" cy=".5" r=".22"/><path d="M.35 .65l.3-.3"/>'],
  fault: ["breaks a rule", '<circle cx=".5" cy=".5" r=".46"/>'],
  blamed: ["to blame", '<circle cx=".5" cy=".5" r=".46"/>'],
};

/** @type {Record<Stroke, string>} */
const STROKES = {
  attack: "attack",
  focus: "line in question",
  dead: "cannot be filled",
  needy: "needs a queen",
  scarce: "scarce diagonal",
};

/** @type {(mark: View["marks"][0], size: number) => string} */
const drawMark = ([kind, column, row], size) =>
  `<g class="${kind}" transform="translate(${column - 1} ${size - row})">${MARKS[kind][1]}</g>`;

/** @type {(stroke: View["strokes"][0], size: number) => string} */
function drawStroke([kind, [left, from], [right, to], strength], size) {
  const start = `class="${kind}" opacity="${strength}"`;
  return kind === "attack" || kind === "scarce"
    ? `<path ${start} d="M${left - 0.5} ${size - from + 0.5}L${right - 0.5} ${size - to + 0.5}"/>`
    : `<rect ${start} x="${left - 1}" y="${size - to}" width="${right - left + 1}" height="${to - from + 1}"/>`;
}

/** @param {number} share */
const percent = (share) => String(Number((100 * share).toPrecision(2)));

/** Draws views. All markup is made of numbers and of the words above, so no text of the user's gets into it. */
class Board {
  /** Past this size, a square has no room for a number. */
  static LARGEST_WITH_NUMBERS = 12;

  /**
   * @param {HTMLElement} root
   * @param {HTMLElement} legend
   * @param {"grid" | "img"} role A grid has a label for each square, and a picture has one for the whole board.
   */
  constructor(root, legend, role) {
    root.innerHTML =
      `<div class="row-names" aria-hidden="true"></div><div id="squares" role="${role}"></div>` +
      '<svg id="marks" aria-hidden="true"></svg><div class="column-names" aria-hidden="true"></div>';
    this.root = root;
    this.legend = legend;
    this.isGrid = role === "grid";
    this.squares = element("squares", HTMLElement);
    this.marks = element("marks", SVGElement);
    this.size = 0;
  }

  /** @type {(column: number, row: number) => HTMLElement} */
  cell(column, row) {
    return /** @type {HTMLElement} */ (this.squares.children[this.size - row].children[column - 1]);
  }

  /** @param {View} view */
  show(view) {
    if (view.size !== this.size) this.#layOut(view);
    const { size, marks, strokes, shares } = view;
    const most = Math.max(...(shares?.flat() ?? []), 0);
    const numbers = (size <= Board.LARGEST_WITH_NUMBERS && shares ? shares : []).flatMap((column, x) =>
      column.map((share, y) => share
        ? `<text class="${share > 0.55 * most ? "hot" : ""}" x="${x + 0.5}" y="${size - y - 0.5}">${percent(share)}</text>`
        : ""));
    // A blocked square is opaque, so it goes under the strokes.
    const drawMarks = (/** @type {boolean} */ isBlocked) =>
      marks.filter(([kind]) => (kind === "blocked") === isBlocked).map((mark) => drawMark(mark, size));
    this.marks.innerHTML =
      [...drawMarks(true), ...strokes.map((stroke) => drawStroke(stroke, size)), ...drawMarks(false), ...numbers].join("");
    this.root.classList.toggle("heat", most > 0);
    if (this.isGrid) this.#describeSquares(view, most);
    else this.#describeQueens(view);
    this.#showLegend(view, most);
  }

  /** @param {View} view */
  #layOut({ size, origin }) {
    const lines = linesOf(size), role = (/** @type {string} */ name) => (this.isGrid ? ` role="${name}"` : "");
    const cells = (/** @type {number} */ row) => lines.map((column) =>
      `<div${role("gridcell")} class="${(column + row) % 2 ? "light" : "dark"}" data-column="${column}" data-row="${row}"></div>`);
    this.size = size;
    this.root.style.setProperty("--size", String(size));
    this.root.classList.toggle("wide", size > 16);
    this.squares.innerHTML = lines.map((line) => `<div${role("row")}>${cells(size + 1 - line).join("")}</div>`).join("");
    this.marks.setAttribute("viewBox", `0 0 ${size} ${size}`);
    for (const names of this.root.querySelectorAll(".row-names, .column-names")) {
      names.innerHTML = lines.map((line) => `<span>${line - 1 + origin}</span>`).join("");
    }
  }

  /** @type {(view: View, most: number) => void} */
  #describeSquares({ size, marks, shares }, most) {
    const labels = linesOf(size).map((column) => linesOf(size).map((row) => `Column ${column}, row ${row}`));
    for (const [kind, column, row] of marks) labels[column - 1][row - 1] += `, ${MARKS[kind][0]}`;
    labels.forEach((column, x) => column.forEach((label, y) => {
      const cell = this.cell(x + 1, y + 1), share = shares?.[x][y];
      const words = share ? `${label}, in ${percent(share)}% of the completions` : label;
      if (cell.title !== words) cell.setAttribute("aria-label", (cell.title = words));
      cell.classList.toggle("warm", Boolean(share));
      if (share) cell.style.setProperty("--level", `${(100 * share) / most}%`);
    }));
    this.squares.setAttribute("aria-label", `Board of size ${size}`);
  }

  /** @param {View} view */
  #describeQueens(view) {
    const queens = view.marks.filter(([kind]) => kind === "given" || kind === "placed");
    const names = queens.map(([, column, row]) => nameSquare(view, column, row)).join(", ");
    this.squares.setAttribute("aria-label", `The board, with queens at: ${names || "none"}`);
  }

  /** @type {(view: View, most: number) => void} */
  #showLegend({ marks, strokes, legend }, most) {
    const used = new Set(legend ?? [...marks, ...strokes].map(([kind]) => kind));
    /** @type {(shape: string, words: string) => string} */
    const entry = (shape, words) => `<li><svg viewBox="0 0 1 1" aria-hidden="true">${shape}</svg>${words}</li>`;
    const ofMarks = /** @type {Mark[]} */ (Object.keys(MARKS)).filter((kind) => used.has(kind))
      .map((kind) => entry(drawMark([kind, 1, 1], 1), MARKS[kind][0]));
    const ofStrokes = /** @type {Stroke[]} */ (Object.keys(STROKES)).filter((kind) => used.has(kind)).map((kind) => {
      const overhang = kind === "attack" || kind === "scarce" ? 0.5 : 0;
      return entry(drawStroke([kind, [1 - overhang, 1 - overhang], [1 + overhang, 1 + overhang], 1], 1), STROKES[kind]);
    });
    const scale = most > 0 ? [`<li>0% <span class="scale"></span> ${percent(most)}% of the completions</li>`] : [];
    this.legend.innerHTML = [...scale, ...ofMarks, ...ofStrokes, "<li>A square is (column, row).</li>"].join("");
  }
}
