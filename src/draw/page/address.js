/* exported setAddress */

let addressTimer = 0;
addEventListener("hashchange", () => clearTimeout(addressTimer));

/**
 * Puts text after the `#` of the address, with no new entry in the history. It waits for a pause, since browsers
 * refuse changes that come as fast as a held key repeats.
 * @param {string} text
 */
function setAddress(text) {
  const PAUSE_MILLISECONDS = 150;
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", `#${text}`), PAUSE_MILLISECONDS);
}
