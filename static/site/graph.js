// Pans and zooms the graph in each .viewer, and opens a node's rows in the drawer.

const READABLE = 0.7;
const DRAG_PIXELS = 4;

function prepare(viewer) {
  const svg = viewer.querySelector("svg");
  const view = svg.viewBox.baseVal;
  const whole = DOMRect.fromRect(view);
  const scale = () => svg.clientWidth / view.width;
  const fitting = () => Math.min(1.15, svg.clientWidth / whole.width, svg.clientHeight / whole.height);
  const show = (x, y, to) => {
    const [width, height] = [svg.clientWidth / to, svg.clientHeight / to];
    Object.assign(view, { x: x - width / 2, y: y - height / 2, width, height });
  };
  const fit = () => show(whole.x + whole.width / 2, whole.y + whole.height / 2, fitting());
  const zoom = (factor, about = { x: view.x + view.width / 2, y: view.y + view.height / 2 }) => {
    const by = Math.min(3, Math.max(fitting() / 2, scale() * factor)) / scale();
    const [x, y] = [about.x + (view.x - about.x) / by, about.y + (view.y - about.y) / by];
    Object.assign(view, { x, y, width: view.width / by, height: view.height / by });
  };
  const pan = (right, down) => Object.assign(view, { x: view.x + right / scale(), y: view.y + down / scale() });
  const open = (node) => htmx.ajax("GET", node.dataset.url, { source: node, target: "#drawer-body" });

  // A graph too large to read whole starts at the subject, which is drawn at the origin.
  new ResizeObserver(() => svg.clientWidth && (fitting() >= READABLE ? fit() : show(0, 0, 0.9))).observe(viewer);

  viewer.querySelector(".zoom").addEventListener("click", ({ target }) => {
    const factor = target.closest("button")?.dataset.zoom;
    if (factor) factor === "fit" ? fit() : zoom(Number(factor));
  });
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey && !viewer.contains(document.activeElement)) return;
    event.preventDefault();
    const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    zoom(Math.exp(-event.deltaY / 400), pointer);
  });
  let travelled = 0;
  svg.addEventListener("pointerdown", () => (travelled = 0));
  svg.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
    if (buttons !== 1) return;
    travelled += Math.hypot(movementX, movementY);
    pan(-movementX, -movementY);
  });
  svg.addEventListener("click", ({ target }) => {
    const node = target.closest("[data-url]");
    if (node && travelled < DRAG_PIXELS) open(node);
  });
  svg.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [-60, 0], ArrowRight: [60, 0], ArrowUp: [0, -60], ArrowDown: [0, 60] }[event.key];
    if (step) pan(...step);
    else if (["Enter", " "].includes(event.key) && event.target.dataset.url) open(event.target);
    else return;
    event.preventDefault();
  });
  svg.tabIndex = 0;
  // Listening on the viewer, since a focus listener on SVG changes what can be focused.
  viewer.addEventListener("focusin", ({ target }) => {
    if (!target.matches(".node:focus-visible")) return;
    const { e, f } = target.transform.baseVal[0].matrix;
    show(e, f, Math.max(scale(), READABLE));
  });
}

export function prepareViewers() {
  for (const viewer of document.querySelectorAll(".viewer:not([data-ready])")) {
    viewer.dataset.ready = "";
    prepare(viewer);
  }
}
