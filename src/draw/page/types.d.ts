// The data that `view.rs` and `search.rs` write, and what the scripts pass to each other.

type Square = [column: number, row: number];
type Mark = "given" | "placed" | "supposed" | "lifted" | "blocked" | "attacked" | "open" | "wrong" | "fault" | "blamed";
type Stroke = "attack" | "focus" | "dead" | "needy" | "scarce";

interface View {
  size: number;
  origin: number;
  marks: [kind: Mark, column: number, row: number][];
  strokes: [kind: Stroke, from: Square, to: Square, strength: number][];
  /** A heat map, by column and then row. */
  shares?: number[][];
  /** What the legend lists. By default, what is drawn. */
  legend?: (Mark | Stroke)[];
}

interface Search {
  start: { view: View; fault: string | null; reach: number[][]; allowed: number[]; first: number };
  /** 0 lifts the last queen. Otherwise: the next queen's row, and the masks of the frame after it. */
  steps: (0 | [row: number, rows: number, rising: number, falling: number, untried: number])[];
  ending: "solved" | "unsolvable" | "limit" | "timeout";
}

interface Frame {
  column: number;
  /** The row of the queen in the column before. */
  row: number;
  masks: number[];
  untried: number;
  below?: Frame;
}

/** What the player plays. */
interface Film {
  /** The last step. The first is 0. */
  last: number;
  /** Steps a second, at first. */
  speed: number;
  /** Draws a step, and returns its words. */
  show(at: number): string;
}
