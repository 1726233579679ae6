/* exported Player */

/** Steps through a film, by its buttons, its slider, its field or the keys. */
class Player {
  static FRAMES_A_SECOND = 25;

  /** Called with the step whenever the player comes to rest. @type {(at: number) => void} */
  onRest = () => {};
  /** @type {Film | null} */
  #film = null;
  #now = 0;
  /** @type {number | undefined} */
  #timer;

  /** @param {HTMLElement} root */
  constructor(root) {
    // The words come last, so that their length moves no control.
    root.innerHTML = `<div id="transport">
      <div class="buttons">
        <button id="back" type="button" title="Left arrow">Back</button>
        <button id="play" type="button" class="primary" title="Space">Play</button>
        <button id="forward" type="button" title="Right arrow">Next</button>
        <select id="speed" aria-label="Speed" title="+ and -">
          <option value="0.25">Slow</option>
          ${[1, 3, 10, 50, 500].map((speed) => `<option value="${speed}">${speed} a sec</option>`).join("")}
        </select>
      </div>
      <div class="position">
        <input id="slider" type="range" min="0" aria-label="Position">
        <label>Step <input id="step" type="number" min="0"></label> <span id="last"></span>
      </div></div>
      <p id="words" class="words" aria-live="polite"></p>`;
    this.root = root;
    this.back = element("back", HTMLButtonElement);
    this.play = element("play", HTMLButtonElement);
    this.forward = element("forward", HTMLButtonElement);
    this.speed = element("speed", HTMLSelectElement);
    this.slider = element("slider", HTMLInputElement);
    this.step = element("step", HTMLInputElement);
    this.words = element("words", HTMLElement);
    this.back.onclick = () => this.jump(this.#now - 1);
    this.play.onclick = () => this.#toggle();
    this.forward.onclick = () => this.jump(this.#now + 1);
    this.speed.onchange = () => this.#changeSpeed(0);
    this.slider.oninput = () => this.jump(this.slider.valueAsNumber);
    this.step.onfocus = () => this.jump(this.#now);
    this.step.onchange = () => this.jump(this.step.value ? Math.round(this.step.valueAsNumber) : this.#now);
    document.addEventListener("keydown", (event) => this.#press(event));
    // Space presses the focused button, and after a click on Back or Next it should play.
    for (const button of [this.back, this.forward]) {
      button.addEventListener("click", ({ detail: clicks }) => clicks > 0 && this.play.focus());
    }
  }

  /** @param {Film | null} film `null` puts the player away. */
  load(film) {
    this.#setPlaying(false);
    this.#film = film;
    this.root.hidden = !film;
    if (!film) return;
    element("transport", HTMLElement).hidden = film.last === 0;
    element("last", HTMLElement).textContent = `of ${film.last}`;
    this.slider.max = this.step.max = String(film.last);
    this.speed.value = String(film.speed);
    this.#show(0);
  }

  /** @param {number} at */
  jump(at) {
    this.#setPlaying(false);
    this.#show(at);
    this.onRest(this.#now);
  }

  /** @param {number} at */
  #show(at) {
    if (!this.#film) return;
    this.#now = Math.max(0, Math.min(this.#film.last, at));
    this.words.textContent = unbroken(this.#film.show(this.#now));
    this.slider.value = this.step.value = String(this.#now);
    this.back.setAttribute("aria-disabled", String(this.#now === 0));
    this.forward.setAttribute("aria-disabled", String(this.#now === this.#film.last));
  }

  /** @param {boolean} isPlaying */
  #setPlaying(isPlaying) {
    const speed = Number(this.speed.value), stride = Math.ceil(speed / Player.FRAMES_A_SECOND);
    const tick = () => {
      const next = this.#now + stride;
      if (next < (this.#film?.last ?? 0)) this.#show(next);
      else this.jump(next);
    };
    clearInterval(this.#timer);
    this.#timer = isPlaying ? setInterval(tick, (1000 * stride) / speed) : undefined;
    this.play.textContent = isPlaying ? "Pause" : "Play";
    this.words.setAttribute("aria-live", isPlaying ? "off" : "polite");
  }

  #toggle() {
    if (this.#timer !== undefined) return this.jump(this.#now);
    if (this.#now === this.#film?.last) this.#show(0);
    this.#setPlaying(true);
  }

  /** @param {number} by */
  #changeSpeed(by) {
    this.speed.selectedIndex = Math.max(0, Math.min(this.speed.length - 1, this.speed.selectedIndex + by));
    this.#setPlaying(this.#timer !== undefined);
  }

  /**
   * What a key does, unless it belongs to the focused control.
   * @param {KeyboardEvent} event
   */
  #actionOf({ key, target, altKey, ctrlKey, metaKey }) {
    if (!this.#film?.last || altKey || ctrlKey || metaKey || !(target instanceof Element)) return undefined;
    if (target.closest("select, #step, [role=grid], dialog")) return undefined;
    if (key === " " && target.matches("button, summary")) return undefined;
    const back = () => this.back.click(), forward = () => this.forward.click(), faster = () => this.#changeSpeed(1);
    // A presenter's remote control sends PageUp and PageDown.
    return {
      " ": () => this.#toggle(), ArrowLeft: back, PageUp: back, ArrowRight: forward, PageDown: forward,
      Home: () => this.jump(0), End: () => this.jump(Infinity), "+": faster, "=": faster, "-": () => this.#changeSpeed(-1),
    }[key];
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const action = this.#actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  }
}
