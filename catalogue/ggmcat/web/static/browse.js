// The form of the Browse page: it offers what suits each column, and reads each value as it is typed.

import { ask, say } from "./parts.js";

const form = document.getElementById("filters");
const { kinds, columns } = JSON.parse(document.getElementById("offers").textContent);
const PAUSE = 300; // milliseconds without a key, after which a value is read
const original = [...form.querySelectorAll(".filter")].map((line) => line.cloneNode(true));
const part = (line, name) => line.querySelector(`[name=${name}]`);

function offer(line) {
  const [kind, meaning] = columns[part(line, "column").value] ?? ["number", ""];
  const [tests, hint] = kinds[kind];
  const chosen = part(line, "test").value;
  part(line, "test").replaceChildren(...tests.map(([test, sign]) => new Option(sign, test, false, test === chosen)));
  part(line, "value").placeholder = hint;
  part(line, "value").setAttribute("list", `${kind === "search" ? "graph" : kind}-values`);
  line.querySelector(".meaning").textContent = meaning;
}

async function read(line) {
  const query = () => new URLSearchParams(["column", "test", "value"].map((name) => [name, part(line, name).value]));
  const [asked, place] = [String(query()), line.querySelector(".reading")];
  if (!part(line, "value").value.trim()) return place.replaceChildren();
  try {
    const html = await (await ask(`/filter?${asked}`)).text();
    if (asked === String(query())) place.innerHTML = html;
  } catch (error) {
    say(place, "problem", error.message);
  }
}

form.addEventListener("input", ({ target }) => {
  const line = target.closest(".filter");
  if (target.name === "column") offer(line);
  clearTimeout(line.timer);
  line.timer = setTimeout(read, PAUSE, line);
});

document.getElementById("more").onclick = () => {
  const line = original.at(-2).cloneNode(true);
  line.setAttribute("aria-label", `Filter ${form.querySelectorAll(".filter").length + 1}`);
  form.querySelector(".tools").before(line);
  part(line, "column").focus();
};

// After Back, a browser may show the page as it was left. The menus must describe the list below them.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  for (const line of form.querySelectorAll(".filter")) line.remove();
  form.prepend(...original.map((line) => line.cloneNode(true)));
  form.reset();
});
