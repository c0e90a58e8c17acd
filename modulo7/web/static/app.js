// Shows the view that the URL names. A view resolves to its title and content, and never touches the page.
import { ApiError } from "./api.js";
import * as box from "./box.js";
import { announce, byId, fill, html, skeleton, state } from "./dom.js";
import { homeView } from "./home.js";
import { connectInputs } from "./inputs.js";
import { ragaView, ragasView } from "./ragas.js";
import { resultsView } from "./results.js";
import { current, href, onRoute } from "./route.js";
import { songView } from "./song.js";
import { silence } from "./sound.js";

const main = byId("view");
let loading;

function viewOf(route) {
  if (route.song) return songView;
  if (route.raga) return ragaView;
  if (route.view === "ragas") return ragasView;
  return route.q || route.like || route.upload || route.view || route.filter.length ? resultsView : homeView;
}

function failure(error, route, view) {
  const offer = (text, changes) => html("a", { class: "button", href: href({ ...route, ...changes }) }, text);
  const refused = error instanceof ApiError && [400, 422].includes(error.status);
  if (refused && view === resultsView && route.q) {
    if (box.text() === route.q) box.showProblem(error.message, error.span);
    const advice = error.span ? "Correct the underlined part, and press Enter." : "The reason is under the search box.";
    return state("That query could not be run", advice,
      route.mode !== "text" && offer("Search for these words instead", { mode: "text" }),
      route.filter.length && offer("Clear the filters", { filter: [] }));
  }
  return state(error.status === 404 ? "Not found" : "That did not work", error.message,
    !refused && error.status !== 404 && html("button", { onclick: show }, "Try again"),
    html("a", { class: "button", href: "/" }, "Start again"));
}

async function show() {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  const route = current();
  const view = viewOf(route);
  silence();
  box.setText(route.q ?? "");
  if (document.body.classList.contains("home") || view === homeView || !main.hasChildNodes()) {
    fill(main, view !== homeView && [skeleton(), skeleton(), skeleton()]);
  }
  document.body.classList.toggle("home", view === homeView);
  main.setAttribute("aria-busy", true);
  const { title, content, summary = title } = await view(route, signal).catch((error) =>
    signal.aborted ? {} : { content: failure(error, route, view), summary: error.message });
  if (signal.aborted) return;
  const focused = main.contains(document.activeElement) && document.activeElement;
  fill(main, content).setAttribute("aria-busy", false);
  if (focused) (byId(focused.id) ?? main).focus({ preventScroll: true });
  document.title = title ? `${title} – Modulo7` : "Modulo7";
  announce(summary ?? "");
  scrollTo(0, history.state?.scroll ?? 0);
}

document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  main.focus();
});
connectInputs();
onRoute(show);
show();
if (!location.search && matchMedia("(pointer: fine)").matches) box.focus();
