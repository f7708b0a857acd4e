// Search for an item of the map, and go from neighbour to neighbour.
{
  const MOST_FOUND = 8;
  const figure = document.querySelector("#map figure");
  const [search, status, list] = ["input", "p", "ol"].map((tag) => document.querySelector(`#map .search ${tag}`));
  const items = carried(figure.querySelector(".save")).data.values;
  const nameOf = (item) => item.name ?? item.id;
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const hint = status.textContent;
  let view;
  let chosen = [];

  function offer(words, offered) {
    status.textContent = words;
    list.replaceChildren();
    for (const item of offered) {
      const button = Object.assign(document.createElement("button"), { textContent: nameOf(item) });
      button.addEventListener("click", () => (choose(item), list.querySelector("button").focus({ preventScroll: true })));
      list.appendChild(document.createElement("li")).append(button);
    }
  }

  // The item is marked by a star and its neighbours by their place in the list, since their names would cover each other.
  function choose(item) {
    const near = item ? item.near.map((row) => items[row]) : [];
    chosen = (item ? [item, ...near] : []).map(({ x, y }, k) => ({ x, y, x0: item.x, y0: item.y, text: k || "★" }));
    offer(item ? `Nearest to ★ ${nameOf(item)}:` : hint, near);
    mark();
  }
  const mark = () => view?.data("chosen", structuredClone(chosen)).runAsync();

  function found() {
    const query = plain(search.value.trim());
    const words = query.split(/\s+/);
    const matches = items.filter((item) => words.every((word) => (item.key ??= plain(`${nameOf(item)} ${item.id}`)).includes(word)));
    const rank = (item) => ([item.id, nameOf(item)].some((text) => plain(text) === query) ? 0 : item.key.startsWith(query) ? 1 : 2);
    return query ? matches.sort((a, b) => rank(a) - rank(b)) : [];
  }

  search.addEventListener("input", () => {
    const matches = found();
    choose(matches.length === 1 ? matches[0] : undefined);
    if (search.value.trim() && matches.length !== 1) {
      offer(matches.length ? `${matches.length.toLocaleString("en")} items match:` : "No item of the map matches.", matches.slice(0, MOST_FOUND));
    }
  });
  search.addEventListener("keydown", (event) => event.key === "Enter" && choose(found()[0]));
  const chart = figure.querySelector(".chart");
  chart.addEventListener("drawn", (event) => ((view = event.detail), mark()));
  chart.addEventListener("picked", (event) => choose(items.find((item) => item.id === event.detail.id)));
  figure.addEventListener("saving", ({ detail: spec }) => {
    for (const layer of spec.layer) if (layer.data?.name === "chosen") layer.data.values = structuredClone(chosen);
  });
}
