// The Draw page. It holds the drawing; the server reads graphs, and says what their MLT is.

import { placeNames } from "./labels.js";
import { ask, say } from "./parts.js";

const byId = (id) => document.getElementById(id);
const canvas = byId("canvas");
const STEPS = { ArrowLeft: [-6, 0], ArrowRight: [6, 0], ArrowUp: [0, -6], ArrowDown: [0, 6] };
const UNMARKED = { vertices: [], edges: [] };

let graph = { names: [], points: [], edges: [] };
let marked = UNMARKED; // the part that forces the MLT
let selected = null; // the vertex that waits for a second one
let drag = null;
let latestQuestion = 0;
let run = null; // typing, or moving one vertex, which is undone in one step however long it goes on
const past = [];
const future = [];

// Edits

function remember(kind = null) {
  if (kind === null || kind !== run) past.push(structuredClone(graph));
  run = kind;
  future.length = 0;
}

function edit(change) {
  remember();
  change();
  showEdit();
}

function showEdit() {
  selected = drag = null; // a key may remove the vertex in hand
  marked = UNMARKED;
  byId("text").value = "";
  render();
  const query = new URLSearchParams(graph.names.length ? { g: graph6() } : {});
  if (graph.names.some((name, vertex) => name !== String(vertex))) {
    for (const name of graph.names) query.append("name", name);
  }
  update(query);
}

function addVertex(point = freePoint()) {
  const most = Number(canvas.dataset.mostVertices);
  if (graph.names.length >= most) {
    return say(byId("problem"), "problem", `The explorer shows up to ${most} vertices.`);
  }
  let name = 0;
  while (graph.names.includes(String(name))) name++;
  edit(() => {
    graph.names.push(String(name));
    graph.points.push(point);
  });
  focusOn(graph.names.length - 1);
}

function removeVertex(vertex) {
  edit(() => {
    graph.names.splice(vertex, 1);
    graph.points.splice(vertex, 1);
    graph.edges = graph.edges
      .filter((edge) => !edge.includes(vertex))
      .map((edge) => edge.map((end) => end - (end > vertex)));
  });
  focusOn(Math.max(vertex - 1, 0));
}

function toggleEdge(a, b) {
  const place = placeOf(graph.edges, a, b);
  edit(() => (place < 0 ? graph.edges.push([a, b]) : graph.edges.splice(place, 1)));
}

function choose(vertex) {
  if (selected !== null && selected !== vertex) return toggleEdge(selected, vertex);
  select(selected === null ? vertex : null);
}

function select(vertex) {
  selected = vertex;
  render();
}

function move(vertex, [x, y]) {
  remember(`moving ${vertex}`);
  graph.points[vertex] = [Math.max(-130, Math.min(x, 130)), Math.max(-115, Math.min(y, 115))];
  render();
}

function travel(from, to) {
  if (!from.length) return;
  to.push(graph);
  graph = from.pop();
  run = null;
  showEdit();
}

const undo = () => travel(past, future);
const redo = () => travel(future, past);

const placeOf = (edges, a, b) => edges.findIndex((edge) => edge.includes(a) && edge.includes(b));

// The place on the circle that is furthest from every vertex.
function freePoint() {
  const angles = Array.from({ length: 64 }, (_, step) => (step * Math.PI) / 32);
  const places = angles.map((angle) => [100 * Math.sin(angle), -100 * Math.cos(angle)]);
  const room = ([x, y]) => Math.min(...graph.points.map(([u, v]) => Math.hypot(x - u, y - v)));
  return places.reduce((best, place) => (room(place) > room(best) + 0.01 ? place : best));
}

// The number of vertices, then a bit for each pair, six bits to a character.
function graph6() {
  const order = graph.names.length;
  const sixes = Array(Math.ceil((order * (order - 1)) / 12)).fill(0);
  for (const edge of graph.edges) {
    const later = Math.max(...edge);
    const bit = (later * (later - 1)) / 2 + Math.min(...edge);
    sixes[Math.floor(bit / 6)] |= 32 >> bit % 6;
  }
  return String.fromCharCode(...[order, ...sixes].map((six) => six + 63));
}

// The server's answer

async function update(query, replacesDrawing = false) {
  const question = ++latestQuestion;
  const isLatest = () => question === latestQuestion;
  const isEmpty = !query.get("g")?.trim();
  const waiting = "Working… The first time, code may have to be compiled.";
  const timer = setTimeout(() => isLatest() && say(byId("answer"), "waiting", waiting), 400);
  try {
    const answer = isEmpty ? null : await (await ask(`/draw/answer?${query}`)).json();
    if (!isLatest()) return;
    if (answer && replacesDrawing) {
      if (byId("text").value) remember("typing");
      graph = { names: answer.names, points: answer.points, edges: answer.edges };
      selected = drag = null;
    }
    marked = answer?.marked ?? UNMARKED;
    byId("answer").innerHTML = answer?.html ?? byId("empty").innerHTML;
    byId("problem").replaceChildren();
    render();
    history.replaceState(null, "", isEmpty ? "/draw" : `/draw?${query}`);
  } catch (error) {
    if (!isLatest()) return;
    byId("answer").replaceChildren(); // it would be taken for the answer to the new graph
    say(byId("problem"), "problem", error.message);
  } finally {
    clearTimeout(timer);
  }
}

// The drawing

function shape(parent, tag, attributes) {
  const element = document.createElementNS(canvas.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return parent.appendChild(element);
}

function render() {
  const focused = vertexOf(document.activeElement);
  const isCrowded = graph.names.length > 30;
  canvas.replaceChildren();
  canvas.classList.toggle("crowded", isCrowded);
  for (const [a, b] of graph.edges) {
    const d = `M${graph.points[a]}L${graph.points[b]}`;
    shape(canvas, "path", { d, class: "target", "data-edge": [a, b] });
    shape(canvas, "path", { d, class: placeOf(marked.edges, a, b) < 0 ? "edge" : "edge marked" });
  }
  const fits = graph.names.every((name) => name.length <= 2);
  graph.names.forEach((name, vertex) => {
    const ends = graph.edges.filter((edge) => edge.includes(vertex));
    const neighbours = ends.map(([a, b]) => graph.names[a + b - vertex]).join(", ");
    const group = shape(canvas, "g", {
      class: marked.vertices.includes(vertex) ? "vertex marked" : "vertex",
      transform: `translate(${graph.points[vertex]})`,
      tabindex: 0,
      role: "button",
      "aria-pressed": vertex === selected,
      "aria-label": `Vertex ${name}, joined to ${neighbours || "none"}`,
      "data-vertex": vertex,
    });
    shape(group, "circle", { class: "ring", r: isCrowded ? 7 : fits ? 14 : 10 });
    shape(group, "circle", { r: isCrowded || !fits ? 5 : 9 });
    shape(group, "text", fits ? {} : { class: "outside" }).textContent = name;
  });
  placeNames(canvas, [140, 125], Boolean(drag)); // a change of scale would move the vertex in hand
  focusOn(focused);
  byId("remove").disabled = selected === null;
  byId("undo").disabled = !past.length;
  byId("redo").disabled = !future.length;
}

function vertexOf(element) {
  const group = element?.closest("[data-vertex]");
  return group ? Number(group.dataset.vertex) : null;
}

const focusOn = (vertex) => canvas.querySelector(`[data-vertex="${vertex}"]`)?.focus({ preventScroll: true });

// The pointer and the keyboard

function pointOf(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(canvas.getScreenCTM().inverse());
  return [x, y];
}

canvas.addEventListener("pointerdown", (event) => {
  if (event.button) return;
  if (!event.isPrimary) return (drag = null); // two fingers zoom, and do not draw
  run = null;
  drag = { vertex: vertexOf(event.target), edge: event.target.dataset.edge, start: pointOf(event) };
  canvas.setPointerCapture(event.pointerId);
});

canvas.addEventListener("pointermove", (event) => {
  if (!drag) return;
  const [x, y] = pointOf(event);
  drag.hasMoved ||= Math.hypot(x - drag.start[0], y - drag.start[1]) > 4;
  if (drag.hasMoved && drag.vertex !== null) move(drag.vertex, [x, y]);
});

canvas.addEventListener("pointerup", () => {
  const click = drag;
  drag = null;
  if (!click) return;
  if (click.hasMoved) return render();
  if (click.vertex !== null) choose(click.vertex);
  else if (selected !== null) select(null);
  else if (click.edge) toggleEdge(...click.edge.split(",").map(Number));
  else addVertex(click.start);
});

canvas.addEventListener("pointercancel", () => (drag = null));

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, textarea") || event.altKey) return;
  const vertex = vertexOf(event.target);
  const key = event.key;
  if (key.toLowerCase() === "z") (event.shiftKey ? redo : undo)();
  else if (key.toLowerCase() === "y") redo();
  else if (event.ctrlKey || event.metaKey) return;
  else if (key.toLowerCase() === "n") addVertex();
  else if (key === "Escape") select(null);
  else if (vertex === null) return;
  else if (key === "Enter" || key === " ") choose(vertex);
  else if (key === "Delete" || key === "Backspace") removeVertex(vertex);
  else if (key in STEPS) move(vertex, graph.points[vertex].map((at, axis) => at + STEPS[key][axis]));
  else return;
  event.preventDefault();
});

byId("add").onclick = () => addVertex();
byId("remove").onclick = () => removeVertex(selected);
byId("undo").onclick = undo;
byId("redo").onclick = redo;
byId("text").onfocus = () => (run = null);
byId("clear").onclick = () => edit(() => (graph = { names: [], points: [], edges: [] }));
byId("text").oninput = ({ target }) =>
  target.value.trim() ? update(new URLSearchParams({ g: target.value }), true) : showEdit();

render();
update(new URLSearchParams(location.search), true);
