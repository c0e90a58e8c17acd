// The map of ragas: each is a link, coloured by its thaat. It zooms, pans and picks out a thaat.
import { fill, html, quiet, svg } from "./dom.js";
import { href } from "./route.js";
import { capital } from "./words.js";

const MARGIN = 28;
const MOST_ZOOM = 8;
const LETTER_WIDTH = 6.9;
const BOLD_LETTER_WIDTH = 8.2;
const LINE_HEIGHT = 14;
const DOT_SPACING = 15;
const NUDGES = 12;

function spread(places, axis) {
  const values = places.map((place) => place[axis]);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return (place) => (place[axis] - least) / (most - least || 1) - 0.5;
}

/** Nudge dots apart, since twin ragas would otherwise hide each other. */
function separate(dots) {
  for (let round = 0; round < NUDGES; round++) {
    for (const [index, one] of dots.entries()) {
      for (const other of dots.slice(index + 1)) {
        const [x, y] = [other.x - one.x, other.y - one.y || 0.1];
        const push = (DOT_SPACING / Math.sqrt(x * x + y * y) - 1) / 2;
        if (push <= 0) continue;
        Object.assign(one, { x: one.x - push * x, y: one.y - push * y });
        Object.assign(other, { x: other.x + push * x, y: other.y + push * y });
      }
    }
  }
}

/** `chosen` is the raga whose page this is, and `neighbours` the names that lines join it to. */
export function ragaMap(places, chosen, neighbours = []) {
  const thaats = [...new Set(places.map((place) => place.thaat).filter(Boolean))].sort();
  const colour = (thaat) => (thaat ? `oklch(${thaats.indexOf(thaat) % 2 ? 72 : 58}% 0.14 ${(360 * thaats.indexOf(thaat)) / thaats.length})` : "gray");
  const [across, down] = [spread(places, "x"), spread(places, "y")];
  const rank = ({ name }) => (name === chosen ? 2 : Number(neighbours.includes(name)));
  const lines = svg("g");
  const dots = places.toSorted((a, b) => rank(b) - rank(a)).map((place) => {
    const label = svg("text", { "text-anchor": "middle" }, place.name);
    const link = svg("a", { href: href({ raga: place.name }), "aria-label": place.name, class: `rank-${rank(place)}` },
      svg("circle", { r: 5 + 1.5 * rank(place), fill: colour(place.thaat) }), label);
    return { place, link, label };
  });
  const drawing = svg("svg", { class: "map", role: "group", "aria-label": "Map of ragas" }, lines, dots.map((dot) => dot.link).reverse());
  const home = dots.find((dot) => rank(dot.place) === 2);
  const centre = home ? { x: across(home.place), y: down(home.place) } : { x: 0, y: 0 };
  let zoom = home ? 2 : 1;
  let picked, dragged;

  function draw() {
    const { clientWidth: width, clientHeight: height } = drawing;
    const reach = 0.5 - 0.5 / zoom;
    for (const axis of "xy") centre[axis] = Math.max(-reach, Math.min(reach, centre[axis]));
    const taken = [];
    for (const dot of dots) {
      dot.x = width / 2 + (across(dot.place) - centre.x) * zoom * (width - 2 * MARGIN);
      dot.y = height / 2 + (down(dot.place) - centre.y) * zoom * (height - 2 * MARGIN);
    }
    separate(dots);
    for (const { place, link, label, x, y } of dots) {
      link.setAttribute("transform", `translate(${x} ${y})`);
      link.classList.toggle("faded", Boolean(picked) && place.thaat !== picked);
      // A name goes on whichever side is free. With none, it shows on hover.
      const length = (rank(place) ? BOLD_LETTER_WIDTH : LETTER_WIDTH) * place.name.length;
      const sides = [[12, 0], [-12 - length, 0], [-length / 2, 16], [-length / 2, -16]]
        .map(([right, lower]) => ({ left: x + right, right: x + right + length, y: y + lower }))
        .filter((side) => side.left > 0 && side.right < width && side.y > 8 && side.y < height - 8);
      const free = sides.find((side) =>
        !taken.some((name) => Math.abs(name.y - side.y) < LINE_HEIGHT && name.left < side.right && side.left < name.right) &&
        !dots.some((dot) => Math.abs(dot.y - side.y) < 10 && dot.x > side.left - 4 && dot.x < side.right + 4));
      const side = free ?? sides[0];
      const named = Boolean(free || (side && place.name === chosen)) && !link.classList.contains("faded");
      if (named) taken.push(side);
      label.setAttribute("x", side ? (side.left + side.right) / 2 - x : 0);
      label.setAttribute("y", side ? side.y - y + 4 : 0);
      link.classList.toggle("named", named);
    }
    fill(lines, home && dots.filter((dot) => rank(dot.place) === 1).map((dot) =>
      svg("line", { x1: home.x, y1: home.y, x2: dot.x, y2: dot.y })));
    drawing.classList.toggle("zoomed", zoom > 1);
  }

  function zoomBy(factor) {
    if (zoom === 1 && home) Object.assign(centre, { x: across(home.place), y: down(home.place) });
    zoom = Math.max(1, Math.min(MOST_ZOOM, zoom * factor));
    draw();
  }

  drawing.addEventListener("pointerdown", () => (dragged = 0));
  drawing.addEventListener("pointermove", (event) => {
    if (!event.buttons || zoom === 1) return;
    dragged += Math.hypot(event.movementX, event.movementY);
    centre.x -= event.movementX / zoom / drawing.clientWidth;
    centre.y -= event.movementY / zoom / drawing.clientHeight;
    draw();
  });
  drawing.addEventListener("click", (event) => event.detail && dragged > 5 && event.preventDefault());
  drawing.addEventListener("dragstart", (event) => event.preventDefault());
  new ResizeObserver(draw).observe(drawing);

  const legend = thaats.map((thaat) => {
    const onclick = () => {
      picked = picked === thaat ? null : thaat;
      legend.forEach((button, index) => button.setAttribute("aria-pressed", thaats[index] === picked));
      draw();
    };
    return html("button", { "aria-pressed": "false", onclick },
      svg("svg", { width: 10, height: 10 }, svg("circle", { cx: 5, cy: 5, r: 5, fill: colour(thaat) })), capital(thaat));
  });
  return [
    html("div", { class: "row map-tools" },
      quiet("Similar ragas lie together. Colours are thaats."),
      html("button", { class: "where", "aria-label": "Zoom in", onclick: () => zoomBy(2) }, "+"),
      html("button", { "aria-label": "Zoom out", onclick: () => zoomBy(0.5) }, "−")),
    drawing,
    html("div", { class: "row legend" }, legend),
  ];
}
