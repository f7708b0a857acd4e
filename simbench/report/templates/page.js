// What every page does: the tooltip, copying tables, and marking the section in view.

// One tooltip for pointer, touch and keyboard. A value is { element, content }, and its content is a text or { name: text }.
const tip = (() => {
  const box = document.getElementById("tip");
  const REACH = 20; // how many pixels a pointer may miss a value by
  const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
  let current;

  const made = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });

  function hide() {
    current?.element.classList.remove("pointed");
    current = undefined;
    box.hidden = true;
  }

  function show(value) {
    if (value && value.element === current?.element) return;
    hide();
    if (!value) return;
    current = value;
    value.element.classList.add("pointed");
    const list = made("dl", "");
    if (typeof value.content === "string") box.replaceChildren(value.content);
    else box.replaceChildren(list);
    for (const [name, text] of list.isConnected ? Object.entries(value.content) : []) list.append(made("dt", name), made("dd", text));
    box.hidden = false;
    const at = value.element.getBoundingClientRect();
    const left = Math.min((at.left + at.right - box.offsetWidth) / 2, document.documentElement.clientWidth - box.offsetWidth - 8);
    const above = at.top - box.offsetHeight - 10;
    box.style.left = `${scrollX + Math.max(8, left)}px`;
    box.style.top = `${scrollY + (above > 48 ? above : at.bottom + 10)}px`;
  }

  function nearest(values, { clientX: x, clientY: y }) {
    let best;
    let least = REACH;
    for (const value of values) {
      const { left, right, top, bottom } = value.box ?? value.element.getBoundingClientRect();
      if (left === right && top === bottom) continue; // it is not displayed
      const outside = Math.hypot(Math.max(left - x, x - right, 0), Math.max(top - y, y - bottom, 0));
      const gap = outside + Math.hypot((left + right) / 2 - x, (top + bottom) / 2 - y) / 1000;
      if (gap <= least) [best, least] = [value, gap];
    }
    return best;
  }

  // Lets the pointer, a tap or the arrow keys open the values that `values()` lists. A click or Enter picks one.
  function attach(area, values, pick = () => {}) {
    const under = (event) => (event.target.closest(".role-legend") ? undefined : nearest(values(), event));
    area.addEventListener("pointermove", (event) => event.pointerType === "touch" || show(under(event)));
    area.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hide());
    area.addEventListener("blur", hide);
    const clicked = (event) => {
      show(under(event));
      if (!current) return;
      event.stopPropagation(); // or a chart would forget what its legend has picked
      pick(current);
    };
    area.addEventListener("click", clicked, true);
    area.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && current) pick(current, "key");
      const step = STEPS[event.key];
      const all = step ? values().filter((value) => value.element.checkVisibility?.() ?? true) : [];
      if (!all.length) return;
      event.preventDefault();
      const at = all.findIndex((value) => value.element === current?.element);
      const next = all.at(at < 0 ? Math.min(step, 0) : (at + step) % all.length);
      next.element.scrollIntoView({ block: "nearest", inline: "nearest" });
      show(next);
    });
  }

  addEventListener("click", hide);
  addEventListener("keydown", (event) => event.key === "Escape" && hide());
  for (const table of document.querySelectorAll("table:has([data-tip])")) {
    const values = [...table.querySelectorAll("[data-tip]")].map((element) => ({ element, content: element.dataset.tip }));
    table.tabIndex = 0;
    attach(table, () => values);
  }
  return { attach, hide };
})();

// The JSON that stands beside a button.
const carried = (element) => JSON.parse(element.querySelector("script").textContent);

for (const button of document.querySelectorAll("[data-copy]")) {
  const label = button.textContent;
  button.addEventListener("click", async () => {
    const text = carried(button.parentElement)[button.dataset.copy];
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), 1200);
    } catch {
      // A page that is served without HTTPS has no clipboard, so the reader gets the text, selected.
      const tools = button.closest(".tools");
      const area = tools.querySelector("textarea") ?? tools.appendChild(document.createElement("textarea"));
      Object.assign(area, { value: text, readOnly: true }).select();
    }
  });
}

{
  const links = [...document.querySelectorAll("nav a[href^='#']")];
  const mark = () => {
    const reached = links.findLast((link) => document.getElementById(link.hash.slice(1))?.getBoundingClientRect().top < 120);
    if (!reached || reached.ariaCurrent) return;
    for (const link of links) link.ariaCurrent = link === reached ? "location" : null;
    const strip = document.querySelector("nav div");
    strip.scrollLeft = reached.offsetLeft - strip.offsetLeft - (strip.clientWidth - reached.offsetWidth) / 2;
  };
  addEventListener("scroll", mark, { passive: true });
  mark();
}
