/* exported Display */

/** Shows the board as it stands, or over it the library's answer to a question. */
class Display {
  static RULES = "Put one queen in every column, with no two on a row or a diagonal. Tap a square to place a queen or lift it.";

  board = new Board(element("board", HTMLElement), element("legend", HTMLElement), "grid");
  /** The position that the note's button would give. @type {Position | null} */
  next = null;
  #player = new Player(element("player", HTMLElement));
  #note = element("note", HTMLElement);
  #panel = element("panel", HTMLElement);
  #stack = element("stack", HTMLElement);
  /** @type {View | null} */
  #plain = null;
  #isCovered = false;
  /** Whether the player is open, so that the board is not the game's. */
  hasFilm = false;

  /** @param {View} view The board as it stands. */
  setBoard(view) {
    this.#plain = view;
    if (!this.#isCovered) this.board.show(view);
    if (this.#panel.classList.contains("rules")) this.say("");
  }

  /**
   * Takes away any answer, and shows these words, or with none the rules.
   * @param {string} words
   * @param {boolean} isWarning
   */
  say(words, isWarning = false) {
    if (this.#isCovered && this.#plain) this.board.show(this.#plain);
    this.#isCovered = false;
    this.#offer(null);
    this.#load(null);
    const isPuzzle = this.#plain?.marks.some(([kind]) => kind === "given");
    const text = words ? unbroken(words) : Display.RULES + (isPuzzle ? " The dark queens are given." : "");
    // A screen reader would repeat the same words.
    if (this.#note.textContent !== text) this.#note.textContent = text;
    this.#note.classList.toggle("warning", isWarning);
    this.#panel.classList.toggle("rules", !words);
  }

  /** Scrolls a small screen just enough to show the words. */
  reveal() {
    (this.hasFilm ? this.#player.root : this.#panel).scrollIntoView({ block: "nearest" });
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
    this.#isCovered = this.hasFilm = film !== null;
    this.#stack.hidden = !(film instanceof SearchFilm);
    this.#panel.hidden = film !== null;
    element("leave", HTMLElement).hidden = film === null;
    this.#player.load(film);
  }
}
