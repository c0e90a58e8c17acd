// Each view's state is its query string.

/** Parameters from an object. A list repeats its name, and what is empty is left out. */
export function parameters(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  return new URLSearchParams(pairs.filter(([, value]) => value != null && value !== ""));
}

export function current() {
  const given = new URLSearchParams(location.search);
  return { ...Object.fromEntries(given), filter: given.getAll("filter") };
}

export const href = (route) => `/?${parameters(route)}`.replace(/\?$/, "");

export function go(address, { replace = false } = {}) {
  history.replaceState({ scroll: scrollY }, "");
  const same = new URL(address, location).href === location.href;
  history[replace || same ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new Event("route"));
}

/** Call back for every change of view, by a link, by `go` or by Back. */
export function onRoute(callback) {
  history.scrollRestoration = "manual";
  addEventListener("route", callback);
  addEventListener("popstate", callback);
  addEventListener("click", (event) => {
    const address = event.target.closest("a")?.getAttribute("href") ?? "";
    const elsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (event.defaultPrevented || elsewhere || !/^\/(\?|$)/.test(address)) return;
    event.preventDefault();
    go(address);
  });
}
