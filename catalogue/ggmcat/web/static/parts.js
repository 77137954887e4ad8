// Fetching from the server, and filling in the parts of a page that load after the rest.

import { placeNames } from "./labels.js";

// The response, or an error with the message that the server put on its page.
export async function ask(address, signal) {
  const response = await fetch(address, { signal }).catch(() => {
    throw new Error("The explorer did not answer. Is `ggmcat serve` still running?");
  });
  if (response.ok) return response;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  throw new Error((page.querySelector(".problem") ?? page.body).textContent);
}

export function say(place, kind, text) {
  const paragraph = document.createElement("p");
  paragraph.className = kind;
  paragraph.textContent = text;
  place.replaceChildren(paragraph);
}

// Hanging up when the page is left tells the server to stop. Back may bring the page here again.
function loadParts() {
  const leaving = new AbortController();
  addEventListener("pagehide", () => leaving.abort(), { once: true });
  for (const place of document.querySelectorAll("[data-load]:has(> .waiting)")) {
    ask(place.dataset.load, leaving.signal)
      .then(async (response) => (place.innerHTML = await response.text()))
      .catch((error) => leaving.signal.aborted || say(place, "problem", error.message));
  }
}

loadParts();
addEventListener("pageshow", ({ persisted }) => persisted && loadParts());
for (const drawing of document.querySelectorAll("figure .drawing")) placeNames(drawing, [140, 130]);
