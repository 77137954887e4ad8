// Long names in a drawing: each is wrapped, and put beside its vertex where it covers the least.

const LETTERS = 16; // on a line
const MOST_LINES = 3;
const MARGIN = 3;

function wrapped(name) {
  const lines = name.match(new RegExp(`.{1,${LETTERS}}(?:[ _]|$)|.{1,${LETTERS}}`, "gu")) ?? [];
  // Names in a questionnaire often begin alike, so the end is kept as well.
  return lines.length > MOST_LINES ? [lines[0], "…", lines.at(-1)] : lines;
}

const shared = (a, b) =>
  Math.max(0, Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x)) *
  Math.max(0, Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y));

// The drawing's viewBox starts as `view`, and grows to hold the names unless `isFixed`.
export function placeNames(svg, view, isFixed = false) {
  const centre = (element) => element.closest(".vertex").transform.baseVal[0].matrix;
  const taken = [...svg.querySelectorAll(".vertex")].map(centre)
    .map(({ e, f }) => ({ x: e - 10, y: f - 10, width: 20, height: 20 }));
  for (const text of svg.querySelectorAll(".outside")) {
    const spans = wrapped(text.textContent).map((line, number, lines) => {
      const span = document.createElementNS(svg.namespaceURI, "tspan");
      span.textContent = line;
      span.setAttribute("x", 0);
      span.setAttribute("y", `${1.1 * (number - (lines.length - 1) / 2)}em`);
      return span;
    });
    text.replaceChildren(...spans);
    const [{ e, f }, { width, height }] = [centre(text), text.getBBox()];
    // The places are tried from straight outwards to straight inwards, and then further away.
    const places = [11, 24, 40, 60].flatMap((gap) => [0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6].map((turn) => {
      const angle = Math.atan2(f || -1, e) + (turn * Math.PI) / 6;
      const [across, down] = [Math.cos(angle), Math.sin(angle)];
      const reach = Math.max(Math.abs(across), Math.abs(down));
      const [dx, dy] = [(across / reach) * (gap + width / 2), (down / reach) * (gap + height / 2)];
      const box = { x: e + dx - width / 2, y: f + dy - height / 2, width, height };
      return { dx, dy, box, covered: taken.reduce((sum, other) => sum + shared(box, other), 0) };
    }));
    const { dx, dy, box } = places.reduce((best, place) => (place.covered < best.covered ? place : best));
    text.setAttribute("transform", `translate(${dx} ${dy})`);
    taken.push(box);
  }
  if (isFixed) return;
  const x = Math.max(view[0], ...taken.flatMap((box) => [MARGIN - box.x, box.x + box.width + MARGIN]));
  const y = Math.max(view[1], ...taken.flatMap((box) => [MARGIN - box.y, box.y + box.height + MARGIN]));
  svg.setAttribute("viewBox", [-x, -y, 2 * x, 2 * y].join(" "));
}
