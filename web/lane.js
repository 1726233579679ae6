/* exported Lane, loadLibrary */

/** Unpacks and compiles the library, once for all workers. */
async function loadLibrary() {
  const letters = atob(element("library", HTMLScriptElement).text), packed = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) packed[i] = letters.charCodeAt(i);
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const source = new Blob([element("worker", HTMLScriptElement).text], { type: "text/javascript" });
  return { module: await WebAssembly.compile(await new Response(unpacked).arrayBuffer()), script: URL.createObjectURL(source) };
}

/**
 * A worker that answers one question at a time. A new question cancels the last. A page on a disk can share no flag with
 * a worker, so cancelling ends the worker and starts another.
 */
class Lane {
  /** The checks in a browser wait until this is empty. @type {Set<Lane>} */
  static #busy = new Set();

  #library;
  #worker;
  /** Set while a question is open. @type {((reply: Reply) => void) | null} */
  #listener = null;

  /** @param {Library} library */
  constructor(library) {
    this.#library = library;
    this.#worker = this.#start();
  }

  /** @type {(question: Question, listener: (reply: Reply) => void) => void} */
  ask(question, listener) {
    this.cancel();
    this.#listen(listener);
    // Text may hold half of a character, which is no valid JSON.
    this.#worker.postMessage(JSON.stringify(question, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)));
  }

  cancel() {
    if (!this.#listener) return;
    this.#listen(null);
    this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker.terminate();
    this.#worker = this.#start();
  }

  /** @param {((reply: Reply) => void) | null} listener */
  #listen(listener) {
    this.#listener = listener;
    Lane.#busy[listener ? "add" : "delete"](this);
    document.body.toggleAttribute("data-busy", Lane.#busy.size > 0);
  }

  #start() {
    const worker = new Worker(this.#library.script);
    worker.onmessage = ({ data }) => (data === null ? this.#listen(null) : this.#listener?.(JSON.parse(data)));
    worker.onerror = ({ message }) => {
      const listener = this.#listener;
      this.cancel();
      listener?.({ kind: "error", words: `Internal error: ${message}` });
    };
    worker.postMessage(this.#library.module);
    return worker;
  }
}
