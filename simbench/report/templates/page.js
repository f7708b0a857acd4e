// Draws each figure at its own width and in the page's colours, and again when either changes.
(() => {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const drawn = new Map();

  async function draw(element) {
    const room = element.clientWidth;
    const key = `${room} ${dark.matches}`;
    const before = drawn.get(element);
    if (!room || before?.key === key) return;

    const style = getComputedStyle(document.body);
    const [text, muted] = ["--text", "--muted"].map((name) => style.getPropertyValue(name));
    const spec = JSON.parse(element.nextElementSibling.textContent);
    delete spec.title; // the caption has it, and can wrap
    spec.params.find((param) => param.name === "room").value = room;
    Object.assign(spec, { width: room, autosize: { type: "fit-x", contains: "padding" }, background: "transparent" });
    Object.assign(spec.config, { font: style.fontFamily, text: { color: muted } });
    Object.assign(spec.config.axis, { labelColor: text, titleColor: muted, domainColor: muted, tickColor: muted });
    Object.assign(spec.config.legend, { labelColor: text, titleColor: muted });
    const options = { actions: false, renderer: "svg", tooltip: { theme: dark.matches ? "dark" : "light" } };

    const done = (async () => {
      (await before?.done)?.finalize();
      const result = await vegaEmbed(element, spec, options);
      element.dataset.drawn = key;
      return result;
    })();
    drawn.set(element, { key, done });
  }

  const charts = [...document.querySelectorAll(".chart")];
  let waiting;
  const drawAll = () => charts.forEach(draw);
  addEventListener("resize", () => {
    clearTimeout(waiting);
    waiting = setTimeout(drawAll, 150);
  });
  dark.addEventListener("change", drawAll);
  setTimeout(drawAll);
})();
