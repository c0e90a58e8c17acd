// The empty page: what there is, and examples that find something in it.
import { about } from "./api.js";
import { html, quiet, state } from "./dom.js";
import { href } from "./route.js";
import { count } from "./words.js";

export async function homeView() {
  const { songs, examples, notations } = await about();
  if (!songs) {
    return {
      content: state("No songs yet", ["Add some with ", html("code", {}, "modulo7 index FOLDER"), ", then reload."],
        html("a", { class: "button", href: href({ view: "ragas" }) }, "Explore the ragas")),
    };
  }
  const example = (label, route) =>
    html("li", {}, html("a", { href: href(route) }, html("span", { class: "quiet" }, label), html("span", {}, route.q)));
  return {
    content: html("div", { class: "welcome" },
      html("h2", { class: "label" }, "Try"),
      html("ul", { class: "examples" }, examples.map(({ label, q, mode }) => example(label, { q, mode }))),
      html("details", {},
        html("summary", { class: "quiet" }, "Ways to type a tune"),
        html("dl", { class: "facts" }, notations.map((notation) =>
          html("div", {}, html("dt", {}, notation.name), html("dd", {}, html("code", {}, notation.example)))))),
      quiet(html("a", { href: href({ view: "browse" }) }, `Browse all ${count(songs, "song")}`))),
  };
}
