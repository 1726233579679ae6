// Joins the controls to the library. The scripts keep what is on the board; the library says what follows from it.

const LARGEST_SIZE = 32;
/** @type {Topic[]} */
const TOPICS = ["hint", "solution", "heat", "search"];

class Game {
  moves = new Moves(emptyBoard(8));
  display = new Display();
  /** @type {Tool} */
  tool = "queen";
  /** What the player has asked to see. @type {Topic | null} */
  topic = null;
  /** The text after `#` that gives this position. */
  address = "";
  /** The same for its puzzle alone, if it has one. @type {string | null} */
  puzzleAddress = null;

  /** @param {Library} library */
  constructor(library) {
    this.drawing = new Lane(library);
    this.verdict = new Verdict(library);
    this.asking = new Lane(library);
  }

  /** @type {(position: Position, words?: string) => void} */
  play(position, words = "") {
    this.moves.play(position);
    this.refresh(words);
  }

  /** Asks all over again, after a move. Only the heat map outlasts one. */
  refresh(words = "", isWarning = false) {
    const { now: position, past, future } = this.moves;
    this.drawing.ask({ kind: "look", position }, (reply) => {
      if (reply.kind !== "look") return this.display.answer(reply);
      this.display.setBoard(reply.view);
      this.address = addressOf(reply.text, reply.given);
      this.puzzleAddress = reply.given && addressOf(reply.given, reply.given);
      // An address that was refused stays, so that it can be mended.
      if (!isWarning) setAddress(this.address);
    });
    this.verdict.judge(position);
    this.ask(this.topic === "heat" && !words ? "heat" : null, words, isWarning);
    element("size", HTMLSelectElement).value = String(position.size);
    element("undo", HTMLElement).setAttribute("aria-disabled", String(past.length === 0));
    element("redo", HTMLElement).setAttribute("aria-disabled", String(future.length === 0));
    element("clear", HTMLElement).textContent = this.#isInPuzzle() ? "Restart" : "Clear";
  }

  /** @type {(topic: Topic | null, words?: string, isWarning?: boolean) => void} */
  ask(topic, words = "", isWarning = false) {
    this.topic = topic;
    TOPICS.forEach((id) => element(id, HTMLElement).setAttribute("aria-pressed", String(id === topic)));
    this.asking.cancel();
    this.display.say(topic ? "Thinking…" : words, isWarning);
    if (words) this.display.reveal();
    if (topic) this.asking.ask({ kind: topic, position: this.moves.now }, (reply) => this.#show(reply));
  }

  /** @param {Reply} reply */
  #show(reply) {
    this.display.answer(reply);
    // The heat map comes after every move, and the board must not slide under the finger.
    if (this.topic !== "heat") this.display.reveal();
  }

  /** @type {(square: Square, tool?: Tool) => void} */
  use(square, tool = this.tool) {
    if (this.display.hasFilm) return element("leave", HTMLElement).focus();
    const position = this.moves.now, { givens, placed, blocked } = position, name = `(${square.join(", ")})`;
    const hasQueen = holds(placed, square), isBlocked = holds(blocked, square);
    if (holds(givens, square)) return this.ask(null, `The queen at ${name} is part of the puzzle, so it stays.`);
    if (tool === "queen" && isBlocked && !hasQueen) return this.ask(null, `${name} is blocked. To free it, choose Block and tap it.`);
    this.play({
      ...position,
      placed: tool === "queen" || hasQueen ? toggled(placed, square) : placed,
      blocked: tool === "block" ? toggled(blocked, square) : blocked,
    });
    const done = tool === "queen" ? (hasQueen ? "Lifted" : "Placed") : isBlocked ? "Freed" : "Blocked";
    element("move", HTMLElement).textContent = `${done} ${name}.`;
  }

  /** In a puzzle, the first time, it leaves the givens. */
  clear() {
    const { size, givens } = this.moves.now;
    this.play({ ...emptyBoard(size), givens: this.#isInPuzzle() ? givens : [] });
  }

  #isInPuzzle() {
    const { givens, placed, blocked } = this.moves.now;
    return givens.length > 0 && placed.length + blocked.length > 0;
  }

  newPuzzle() {
    const [seed] = crypto.getRandomValues(new Uint32Array(1)), level = element("level", HTMLSelectElement).value;
    this.ask(null, "Making a puzzle…");
    this.asking.ask({ kind: "puzzle", size: this.moves.now.size, level, seed }, (reply) =>
      reply.kind === "board" ? this.play(reply.position, reply.words) : this.#show(reply));
  }

  /** @param {boolean} isFirst Whether the page has just opened, so that there is nothing to undo. */
  followAddress(isFirst) {
    if (!location.hash) return this.refresh();
    this.asking.ask(questionOfAddress(location.hash.slice(1)), (reply) => {
      if (reply.kind === "error") this.refresh(`The address gives no board. ${reply.words}`, true);
      if (reply.kind !== "board") return;
      if (isFirst) this.moves = new Moves(reply.position);
      this.play(reply.position, reply.words);
    });
  }
}

/** @param {Library} library */
function start(library) {
  const game = new Game(library), texts = new Lane(library), size = element("size", HTMLSelectElement);
  /** @type {(id: string, action: (event: MouseEvent) => unknown) => void} */
  const onClick = (id, action) => element(id, HTMLElement).addEventListener("click", action);
  const undo = () => game.moves.undo() && game.refresh(), redo = () => game.moves.redo() && game.refresh();
  const leave = () => {
    const { topic } = game, isOnBoard = document.activeElement?.closest("#board");
    game.ask(null);
    // The answer's own controls are hidden now, and have lost the focus.
    if (topic && !isOnBoard) element(topic, HTMLElement).focus();
  };
  /** @type {Tool[]} */
  const tools = ["queen", "block"];

  game.followAddress(true);
  new Cursor(game.display.board, (square, tool) => game.use(square, tool));
  size.append(...linesOf(LARGEST_SIZE).map((line) => new Option(String(line), String(line), false, line === game.moves.now.size)));
  size.onchange = () => game.play(emptyBoard(Number(size.value)));
  tools.forEach((tool) => onClick(tool, () => {
    game.tool = tool;
    tools.forEach((id) => element(id, HTMLElement).setAttribute("aria-pressed", String(id === tool)));
  }));
  TOPICS.forEach((topic) => onClick(topic, () => game.ask(game.topic === topic ? null : topic)));
  onClick("undo", undo);
  onClick("redo", redo);
  // Restart turns into Clear, which the second half of a double click must not press.
  onClick("clear", ({ detail: clicks }) => clicks < 2 && game.clear());
  onClick("puzzle", () => game.newPuzzle());
  onClick("leave", leave);
  onClick("follow", () => {
    const { next } = game.display;
    leave();
    if (next) game.play(next);
  });
  setUpPaste(texts, (position, notes) => game.play(position, notes));
  setUpShare(texts, () => ({ position: game.moves.now, link: game.address, puzzle: game.puzzleAddress }));
  addEventListener("hashchange", () => game.followAddress(false));
  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase(), isCommand = event.ctrlKey || event.metaKey;
    if (document.querySelector("dialog[open]")) return;
    if (key === "escape" && game.topic) {
      leave();
    } else if (isCommand && (key === "y" || key === "z")) {
      event.preventDefault();
      (key === "y" || event.shiftKey ? redo : undo)();
    }
  });
}

loadLibrary().then(start).catch((error) => {
  element("state", HTMLElement).textContent = "This browser cannot run the page";
  element("note", HTMLElement).textContent = `It needs a recent one, with WebAssembly and its SIMD. ${error}`;
});
