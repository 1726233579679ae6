/* exported Verdict */

/** Says at each move whether the board can be completed, and in how many ways. */
class Verdict {
  static HEADLINES = {
    solved: "Solved!",
    open: "Can be completed",
    stuck: "Cannot be completed",
    broken: "Breaks a rule",
    thinking: "Thinking…",
    unknown: "Not known",
  };
  /** The last verdict stays up this long, so that a quick answer causes no flicker. */
  static PATIENCE_MILLISECONDS = 100;

  #root = element("verdict", HTMLElement);
  #lane;
  #timer = 0;

  /** @param {Library} library */
  constructor(library) {
    this.#lane = new Lane(library);
  }

  /** @param {Position} position */
  judge(position) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#show("thinking", ""), Verdict.PATIENCE_MILLISECONDS);
    this.#lane.ask({ kind: "verdict", position }, (reply) => {
      clearTimeout(this.#timer);
      if (reply.kind === "verdict") this.#show(reply.state, reply.detail);
      else if (reply.kind === "error") this.#show("unknown", reply.words);
    });
  }

  /** @type {(state: keyof typeof Verdict.HEADLINES, detail: string) => void} */
  #show(state, detail) {
    this.#root.dataset.state = state;
    element("state", HTMLElement).textContent = Verdict.HEADLINES[state];
    element("detail", HTMLElement).textContent = unbroken(detail);
    element("solution", HTMLElement).textContent = state === "stuck" || state === "broken" ? "Why not?" : "Solution";
  }
}
