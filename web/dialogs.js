/* exported setUpPaste, setUpShare */

/**
 * Reads a board, or a link to one, from the dialog, or from a paste anywhere on the page. Text that is no board opens the dialog.
 * @param {Lane} lane
 * @param {(position: Position, notes: string) => void} open
 */
function setUpPaste(lane, open) {
  const dialog = element("paste", HTMLDialogElement), field = element("pasted", HTMLTextAreaElement);
  const error = element("paste-error", HTMLElement), form = element("paste-form", HTMLFormElement);
  /** @param {string} text */
  const read = (text) => {
    const options = {
      format: element("read-format", HTMLSelectElement).value || null,
      zero_based: element("zero-based", HTMLInputElement).checked,
      other_keys: element("other-keys", HTMLInputElement).checked,
      queen: element("queen-marks", HTMLInputElement).value,
      blocked: element("blocked-marks", HTMLInputElement).value,
    };
    error.textContent = "";
    const address = /^(?:(?:https?|file):[^#\s]*|[^#\s]*\.html?)?#(\S+)$/.exec(text.trim())?.[1];
    lane.ask(address ? questionOfAddress(address) : { kind: "read", text, given: null, options }, (reply) => {
      if (reply.kind === "board") {
        dialog.close();
        open(reply.position, reply.words);
      } else if (reply.kind === "error") {
        if (!dialog.open) dialog.showModal();
        error.textContent = reply.words;
        // Messages name options in backticks.
        element("options", HTMLDetailsElement).open ||= reply.words.includes("`");
      }
    });
  };
  element("open-paste", HTMLElement).onclick = () => {
    error.textContent = "";
    dialog.showModal();
    field.select();
  };
  element("close-paste", HTMLElement).onclick = () => dialog.close();
  form.onsubmit = (event) => {
    event.preventDefault();
    read(field.value);
  };
  document.addEventListener("paste", ({ target, clipboardData }) => {
    if (document.querySelector("dialog[open]") || target instanceof HTMLInputElement) return;
    // The options of an earlier paste are out of sight, so they must not change this one.
    form.reset();
    read((field.value = clipboardData?.getData("text") ?? ""));
  });
}

/**
 * Gives the board as a link, text or a picture.
 * @param {Lane} lane
 * @param {() => {position: Position, link: string, puzzle: string | null}} current Each link is what follows `#`.
 */
function setUpShare(lane, current) {
  const format = element("write-format", HTMLSelectElement), field = element("written", HTMLTextAreaElement);
  const note = element("share-note", HTMLElement);
  const copy = element("copy", HTMLButtonElement), save = element("save", HTMLButtonElement);
  /** @type {(text: string, words: string) => void} */
  const offer = (text, words) => {
    field.value = text;
    field.wrap = format.value === "grid" ? "off" : "soft";
    note.textContent = words;
    copy.disabled = save.disabled = !text;
  };
  const write = () => {
    const { position, link, puzzle } = current(), isOnDisk = location.protocol === "file:";
    lane.cancel();
    element("puzzle-link", HTMLOptionElement).disabled = !puzzle;
    if (format.value === "puzzle" && !puzzle) format.value = "link";
    if (format.value === "link" || format.value === "puzzle") {
      const { href } = new URL(`#${format.value === "link" ? link : puzzle}`, location.href);
      return offer(href, isOnDisk ? "This page is on your disk. Others can paste the link into their own copy." : "");
    }
    offer("", "");
    lane.ask({ kind: "write", position, format: format.value }, (reply) => {
      if (reply.kind === "text") offer(reply.text, puzzle && position.placed.length ? "This does not tell given queens from yours." : "");
      else if (reply.kind === "error") offer("", reply.words);
    });
  };
  format.onchange = write;
  element("open-share", HTMLElement).onclick = () => {
    element("share", HTMLDialogElement).showModal();
    write();
  };
  copy.onclick = async () => {
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      note.textContent = "Copied.";
    } catch {
      note.textContent = "The browser does not let this page copy. The text is selected, so you can copy it yourself.";
    }
  };
  save.onclick = () => {
    const link = document.createElement("a");
    link.download = `board.${format.value === "svg" || format.value === "json" ? format.value : "txt"}`;
    link.href = `data:application/octet-stream,${encodeURIComponent(field.value)}`;
    link.click();
  };
}
