// Fetching from the server, and filling in the parts of a page that load after the rest.

// The response, or an error with the message that the server put on its page.
export async function ask(address) {
  const response = await fetch(address).catch(() => {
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

for (const place of document.querySelectorAll("[data-load]")) {
  ask(place.dataset.load)
    .then(async (response) => (place.innerHTML = await response.text()))
    .catch((error) => say(place, "problem", error.message));
}
