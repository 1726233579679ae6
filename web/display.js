/* exported Display */

/** Shows the board as it stands, or over it the library's answer to a question. */
class Display {
  static WELCOME =
    "Put one queen in every column, with no two on a row or a diagonal. Tap a square to place a queen or lift it.";

  board = new Board(element("board", HTMLElement), element("legend", HTMLElement), "grid");
  /** The position that the note's button would give. @type {Position | null} */
  next = null;
  #player = new Player(element("player", HTMLElement));
  #note = element("note", HTMLElement);
  #stack = element("stack", HTMLElement);
  /** @type {View | null} */
  #plain = null;
  #isCovered = false;

  /** @param {View} view The board as it stands. */
  setBoard(view) {
    this.#plain = view;
    if (!this.#isCovered) this.board.show(view);
  }

  /**
   * Takes away any answer, and shows these words.
   * @param {string} words
   * @param {boolean} isWarning
   */
  say(words, isWarning = false) {
    if (this.#isCovered && this.#plain) this.board.show(this.#plain);
    this.#isCovered = false;
    this.#offer(null);
    this.#load(null);
    this.#note.textContent = words || Display.WELCOME;
    this.#note.classList.toggle("warning", isWarning);
  }

  /** @param {Reply} reply */
  answer(reply) {
    switch (reply.kind) {
      case "note":
        this.say(reply.words);
        this.#offer(reply.next);
        return this.#cover(reply.view);
      case "heat": {
        const { view, shares, words } = reply;
        this.#note.textContent = words;
        return this.#cover({ ...view, shares, marks: view.marks.filter(([kind]) => kind !== "attacked") });
      }
      case "argument": {
        const show = (/** @type {number} */ at) => {
          const [words, view] = reply.steps[at];
          this.board.show(view);
          return words;
        };
        this.#load({ last: reply.steps.length - 1, speed: 0.25, show });
        return this.#player.forward.focus();
      }
      case "search":
        this.#load(new SearchFilm(reply.search, this.board, this.#stack));
        return this.#player.play.focus();
      case "error":
        return this.say(reply.words, true);
    }
  }

  /** @param {View | null} view */
  #cover(view) {
    this.#isCovered = view !== null;
    if (view) this.board.show(view);
  }

  /** @param {Position | null} next */
  #offer(next) {
    this.next = next;
    element("follow", HTMLElement).hidden = !next;
  }

  /** @param {Film | null} film */
  #load(film) {
    this.#isCovered = film !== null;
    this.#stack.hidden = !(film instanceof SearchFilm);
    element("panel", HTMLElement).hidden = film !== null;
    element("leave", HTMLElement).hidden = film === null;
    this.#player.load(film);
  }
}
