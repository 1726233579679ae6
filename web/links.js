/* exported addressOf, questionOfAddress */

// What follows `#` in the address: a board, and after GIVEN a second one with a puzzle's queens.
const GIVEN = "&given=";

/** @type {(text: string, given: string | null) => string} */
const addressOf = (text, given) => (given ? [text, given] : [text])
  .map((board) => encodeURIComponent(board).replaceAll("%20", "+").replaceAll("%2C", ",").replaceAll("%3A", ":"))
  .join(GIVEN);

/** @type {(address: string) => Question} */
function questionOfAddress(address) {
  const decode = (/** @type {string} */ part) => new URLSearchParams(`text=${part.replaceAll("&", "%26")}`).get("text") ?? "";
  const [text, ...rest] = address.split(GIVEN);
  return { kind: "read", text: decode(text), given: rest.length ? decode(rest.join(GIVEN)) : null, options: {} };
}
