// Starts the page of a trace. The address holds the step: page.html#12.
{
  /** @type {Search} */
  const search = JSON.parse(element("data", HTMLScriptElement).text);
  const board = new Board(element("board", HTMLElement), element("legend", HTMLElement), "img");
  const player = new Player(element("player", HTMLElement));
  const followAddress = () => player.jump(Number.parseInt(location.hash.slice(1), 10) || 0);

  document.title = element("title", HTMLElement).textContent = `N-Queens search, size ${search.start.view.size}`;
  if (search.ending === "limit" || search.ending === "timeout") {
    const cut = element("cut", HTMLElement);
    cut.textContent = `Cut short by --${search.ending}: only the first ${search.steps.length} steps are here.`;
    cut.hidden = false;
  }
  player.load(new SearchFilm(search, board, element("stack", HTMLElement)));
  followAddress();
  addEventListener("hashchange", followAddress);
  player.onRest = (at) => setAddress(String(at));
}
