// Draws each chart at its own width, those in view first, and saves charts as files.
(() => {
  const OPTIONS = { actions: false, renderer: "svg", tooltip: false, hover: false, defaultStyle: false };
  const elements = [...document.querySelectorAll(".chart")];
  const drawn = new Map();
  const specOf = (element) => carried(element.closest("figure").querySelector(".save"));
  const stale = (element) => element.clientWidth && drawn.get(element)?.room !== element.clientWidth;

  function draw(element) {
    const [room, before, spec] = [element.clientWidth, drawn.get(element), specOf(element)];
    delete spec.title; // the caption has it, and can wrap
    spec.params.find((param) => param.name === "room").value = room;
    spec.config.font = getComputedStyle(document.body).fontFamily;
    spec.config.legend.layout = { bottom: { direction: "vertical", margin: 8 } }; // Vega's, which Altair would refuse
    if (spec.usermeta.aspect) spec.height = room * spec.usermeta.aspect;
    Object.assign(spec, { width: room, autosize: { type: "fit-x", contains: "padding" }, background: "transparent" });
    const view = (async () => {
      (await before?.view)?.finalize();
      const { view } = await vegaEmbed(element, spec, OPTIONS);
      element.style.minHeight = "";
      element.dataset.drawn = room;
      element.dispatchEvent(new CustomEvent("drawn", { detail: view }));
      return view;
    })();
    drawn.set(element, { room, view });
    return view;
  }

  // One at a time, so that the page answers in between.
  let timer;
  function drawNext() {
    const away = (element) => Math.abs(element.getBoundingClientRect().top - innerHeight / 3);
    const [next] = elements.filter(stale).sort((a, b) => away(a) - away(b));
    if (next) draw(next).finally(() => later(10));
  }
  function later(wait) {
    clearTimeout(timer);
    timer = setTimeout(drawNext, wait);
  }
  addEventListener("resize", () => later(150));
  addEventListener("beforeprint", () => elements.filter((element) => !drawn.has(element)).forEach(draw));
  later(30);

  // Vega keeps each mark's place and tooltip on its element. A mark that the legend has faded has no tooltip.
  function valuesOf(chart) {
    return [...chart.querySelectorAll(".role-mark")].flatMap((layer) => {
      const marks = [...layer.children].filter((element) => element.__data__?.tooltip);
      const { a, d, e, f } = layer.getScreenCTM(); // far quicker than asking each of a map's points where it is
      return marks.map((element) => {
        const { tooltip: content, datum, bounds } = element.__data__;
        const box = { left: a * bounds.x1 + e, right: a * bounds.x2 + e, top: d * bounds.y1 + f, bottom: d * bounds.y2 + f };
        return { element, content, datum, box };
      });
    });
  }

  // Enter does to a value's series what a click on its legend entry does.
  function pick(chart, { datum }, key) {
    chart.dispatchEvent(new CustomEvent("picked", { detail: datum }));
    const entry = [...chart.querySelectorAll(".role-legend-label text")].find((text) => text.__data__.datum.value === datum.algorithm);
    if (!key || !entry) return;
    const alone = valuesOf(chart).every((value) => value.datum.algorithm === datum.algorithm);
    (alone ? chart.querySelector("svg") : entry).dispatchEvent(new MouseEvent("click", { bubbles: true }));
  }
  for (const chart of elements) tip.attach(chart, () => valuesOf(chart), (value, key) => pick(chart, value, key));

  // A file has the chart's title and notes, on white, at the size of `simbench report --figures`.
  for (const button of document.querySelectorAll("[data-save]")) {
    button.addEventListener("click", async () => {
      const [spec, kind] = [specOf(button), button.dataset.save];
      button.closest("figure").dispatchEvent(new CustomEvent("saving", { detail: spec }));
      const { view } = await vegaEmbed(document.createElement("div"), spec, OPTIONS);
      const href = await view.toImageURL(kind, kind === "png" ? 2 : 1);
      view.finalize();
      Object.assign(document.createElement("a"), { href, download: `${spec.usermeta.file}.${kind}` }).click();
    });
  }
})();
