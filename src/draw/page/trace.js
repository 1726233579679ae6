"use strict";

// A step is 0, which lifts the last queen, or [the next queen's row, ...the four masks of the frame after it].
const { board, steps, ending } = JSON.parse(document.getElementById("data").textContent);
const { size, allowed } = board;
const [svg, words, frames, slider, speed, play, back, forward, count] =
  ["board", "words", "frames", "slider", "speed", "play", "back", "forward", "count"].map((id) => document.getElementById(id));

const lines = Array.from({ length: size }, (_, i) => i + 1);
const named = (line) => line - 1 + board.origin;
const square = (column, row) => `(${named(column)}, ${named(row)})`;
const has = (squares, column, row) => squares.some(([c, r]) => c === column && r === row);
const rowsOf = (mask) => lines.filter((row) => mask >> (row - 1) & 1);

// For each step: the top frame, which points to the one below, and the last row tried in it.
const states = [{ frame: { column: 1, masks: [0, 0, 0], untried: board.first }, tried: 0 }];
for (const step of steps) {
  const { frame } = states.at(-1);
  states.push(step === 0
    ? { frame: frame.below, tried: frame.row }
    : { frame: { column: frame.column + 1, row: step[0], masks: step.slice(1, 4), untried: step[4], below: frame }, tried: 0 });
}

/** The frames from column 1 on, each with its queen if it has one, and the rows that it has left. */
function stackAt(at) {
  const stack = [];
  let { frame, tried } = states[at];
  for (let queen = 0; frame; queen = tried = frame.row, frame = frame.below) {
    stack.unshift({ ...frame, queen, untried: frame.untried >> tried << tried });
  }
  return stack;
}

function describe(at, top) {
  const rows = rowsOf(top.untried).map(named), column = `Column ${named(top.column)}`;
  const choices = `row${rows.length > 1 ? "s" : ""} ${new Intl.ListFormat("en-GB").format(rows.map(String))}`;
  const closed = allowed.indexOf(0) + 1;
  let text;
  if (at === 0) {
    text = closed ? `The givens and blocked squares leave column ${named(closed)} no row.` : `The search goes from left to right, lowest row first. ${column} can take ${choices}.`;
  } else if (steps[at - 1] === 0) {
    const given = has(board.givens, top.column, states[at].tried);
    text = `${given ? "Go back past the given" : "Lift the queen"} at ${square(top.column, states[at].tried)}. ${column} has ${rows.length ? `${choices} still` : "no more rows"} to try.`;
  } else {
    const given = has(board.givens, top.column - 1, top.row);
    text = `${given ? "Take the given" : "Place a queen"} at ${square(top.column - 1, top.row)}. `;
    if (top.column <= size) text += rows.length ? `${column} can take ${choices}.` : `${column} has no open row: a dead end.`;
  }
  const last = { solved: "Every column has a queen: solved.", unsolvable: "Nothing is left to try, so there is no solution." };
  return at === steps.length ? `${text} ${last[ending] ?? "The trace was cut short here."}` : text;
}

function drawBoard(at, stack) {
  const top = stack.at(-1), placed = stack.filter((frame) => frame.queen).map((frame) => [frame.column, frame.queen]);
  const queens = [...board.givens, ...placed];
  const crown = (kind) => `<path class="${kind}" d="M.24 .8h.52l.1-.5-.22.22-.14-.34-.14.34-.22-.22z"/>`;
  const mark = (column, row) => {
    if (has(board.givens, column, row)) return crown("given");
    if (has(placed, column, row)) return crown("placed");
    if (has(board.blocked, column, row)) return '<path class="blocked" d="M.25 .25l.5 .5m0-.5l-.5 .5"/>';
    if (column === top.column && row === states[at].tried) return crown("lifted");
    if (column === top.column && top.untried >> (row - 1) & 1) return '<circle class="open" cx=".5" cy=".5" r=".24"/>';
    const attacks = ([c, r]) => c === column || r === row || Math.abs(c - column) === Math.abs(r - row);
    return top.column <= size && queens.some(attacks) ? '<circle class="attacked" cx=".5" cy=".5" r=".08"/>' : "";
  };
  const squares = lines.flatMap((column) => lines.map((row) =>
    `<g transform="translate(${column - 1} ${size - row})"><rect class="${(column + row) % 2 ? "light" : "dark"}" width="1" height="1"/>${mark(column, row)}</g>`));
  const labels = lines.map((line) =>
    `<text x="${line - 0.5}" y="${size + 0.32}">${named(line)}</text><text x="-.3" y="${size - line + 0.5}">${named(line)}</text>`);
  const outline = top.column <= size ? `<rect class="column ${top.untried ? "" : "dead"}" x="${top.column - 1}" width="1" height="${size}"/>` : "";
  svg.innerHTML = squares.join("") + labels.join("") + outline;
  svg.setAttribute("aria-label", `The board, with queens at: ${queens.map((queen) => square(...queen)).join(", ") || "none"}`);
}

function drawStack(stack) {
  const bits = (mask) => `<td>${mask.toString(2).padStart(size, "0").replaceAll("1", "<b>1</b>")}</td>`;
  // Every column always has a table row, so that nothing below the table moves.
  frames.innerHTML = lines.map((column) => {
    const frame = stack[column - 1], masks = frame ? [...frame.masks, allowed[column - 1], frame.untried] : [];
    return `<tr${column === stack.length ? ' class="top"' : ""}><th>${named(column)}</th>${masks.map(bits).join("")}</tr>`;
  }).join("");
}

let now = 0, timer = null;

function show(at) {
  now = Math.max(0, Math.min(steps.length, at));
  const stack = stackAt(now);
  drawBoard(now, stack);
  drawStack(stack);
  words.textContent = describe(now, stack.at(-1));
  slider.value = now;
  count.textContent = `step ${now} of ${steps.length}`;
  back.setAttribute("aria-disabled", now === 0);
  forward.setAttribute("aria-disabled", now === steps.length);
}

function setPlaying(isPlaying) {
  const FRAMES_A_SECOND = 25, stride = Math.ceil(speed.value / FRAMES_A_SECOND);
  const tick = () => {
    show(now + stride);
    if (now === steps.length) setPlaying(false);
  };
  clearInterval(timer);
  timer = isPlaying ? setInterval(tick, 1000 * stride / speed.value) : null;
  play.textContent = isPlaying ? "Pause" : "Play";
  words.setAttribute("aria-live", isPlaying ? "off" : "polite");
}

function jump(at) {
  setPlaying(false);
  show(at);
}

function toggle() {
  if (!timer && now === steps.length) show(0);
  setPlaying(!timer);
}

function changeSpeed(by) {
  speed.selectedIndex = Math.max(0, Math.min(speed.length - 1, speed.selectedIndex + by));
  setPlaying(timer !== null);
}

play.onclick = toggle;
back.onclick = () => jump(now - 1);
forward.onclick = () => jump(now + 1);
slider.oninput = () => jump(Number(slider.value));
speed.onchange = () => changeSpeed(0);

// A presenter's remote control sends PageUp and PageDown.
const keys = {
  " ": toggle, ArrowLeft: back.onclick, PageUp: back.onclick, ArrowRight: forward.onclick, PageDown: forward.onclick,
  Home: () => jump(0), End: () => jump(steps.length), "+": () => changeSpeed(1), "=": () => changeSpeed(1), "-": () => changeSpeed(-1),
};
document.onkeydown = (event) => {
  const isTaken = event.key === " " && event.target.matches("button, select");
  if (keys[event.key] && !isTaken && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    keys[event.key]();
  }
};

document.title = document.getElementById("title").textContent = `N-Queens search, size ${size}`;
document.documentElement.style.setProperty("--size", size);
svg.setAttribute("viewBox", `-.62 -.05 ${size + 0.67} ${size + 0.67}`);
slider.max = steps.length;
if (ending === "limit" || ending === "timeout") {
  Object.assign(document.getElementById("cut"), { hidden: false, textContent: `Cut short by --${ending}: only the first ${steps.length} steps are here.` });
}
// A link such as page.html#12 opens at that step.
show(Number.parseInt(location.hash.slice(1), 10) || 0);
