// The JSON that `src/lib.rs` reads and writes, and what the scripts pass to each other.

type Tool = "queen" | "block";
type Topic = "hint" | "solution" | "heat" | "search";

interface Position {
  size: number;
  givens: Square[];
  placed: Square[];
  blocked: Square[];
}

type Question =
  | { kind: "look" | "verdict" | Topic; position: Position }
  | { kind: "puzzle"; size: number; level: string; seed: number }
  | { kind: "read"; text: string; given: string | null; options: object }
  | { kind: "write"; position: Position; format: string };

type Reply =
  | { kind: "look"; view: View; text: string; given: string | null }
  | { kind: "verdict"; state: "solved" | "open" | "stuck" | "broken"; detail: string }
  | { kind: "note"; words: string; view: View | null; next: Position | null }
  | { kind: "heat"; words: string; view: View; shares: number[][] }
  | { kind: "argument"; steps: [words: string, view: View][] }
  | { kind: "search"; search: Search }
  | { kind: "board"; position: Position; words: string }
  | { kind: "text"; text: string }
  | { kind: "error"; words: string };

interface Library {
  module: WebAssembly.Module;
  /** The address of the worker's script. */
  script: string;
}

/** What wasm-bindgen defines in the worker. */
declare const wasm_bindgen: {
  initSync(options: { module: WebAssembly.Module }): void;
  ask(question: string): void;
};
