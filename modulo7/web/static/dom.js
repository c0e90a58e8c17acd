// Building the page. Strings only ever become text nodes, so data cannot become markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replace an element's children. Lists are flattened, and what is empty or false is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const byId = (id) => document.getElementById(id);

const ICONS = {
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5 20 20",
  piano: "M3 5h18v14H3zM9 5v14M15 5v14M8 5v8h2V5M14 5v8h2V5",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 18v3",
  file: "M12 15V4M8 8l4-4 4 4M5 14v6h14v-6",
  play: "M8 6v12l10-6z",
  stop: "M7 7h10v10H7z",
  close: "M7 7l10 10M17 7 7 17",
};

export const icon = (name) =>
  svg("svg", { class: `icon ${name}`, viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

/** Text with some spans marked. The server counts code points, where JavaScript counts UTF-16 units. */
export function marked(text, spans) {
  const points = [...text];
  let done = 0;
  const parts = spans.map(([start, end]) => {
    const before = points.slice(done, start).join("");
    const inside = points.slice(Math.max(start, done), end).join("");
    done = Math.max(done, end);
    return [before, html("mark", {}, inside)];
  });
  return [parts, points.slice(done).join("")];
}

export const quiet = (...children) => html("p", { class: "quiet" }, children);

export const skeleton = () => html("div", { class: "skeleton" });

export const state = (heading, text, ...actions) =>
  html("div", { class: "state" }, html("h2", {}, heading), html("p", {}, text), html("div", { class: "row" }, actions));

export const section = (heading, ...children) => html("section", { class: "card" }, html("h2", {}, heading), children);

/** A list of names and values, without the values that are missing. */
export const facts = (pairs) =>
  html("dl", { class: "facts" }, pairs.filter(([, value]) => value != null && value !== "").map(([name, value, hint]) =>
    html("div", { title: hint }, html("dt", {}, name), html("dd", {}, value))));

/** A place that fills when its content arrives, so that one slow or failed part does not hold up a view. */
export function later(content) {
  const place = html("div", { class: "later" }, skeleton());
  content.then((children) => fill(place, children), (error) => fill(place, quiet(error.message)));
  return place;
}

/** Call back once, with its width, when an element is about to scroll into sight. */
export function whenNear(element, callback) {
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    callback(element.clientWidth);
  }, { rootMargin: "200px" });
  observer.observe(element);
  return element;
}

export function announce(text) {
  byId("announcer").textContent = text;
}
