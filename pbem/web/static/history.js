// An analysis board: the browser's Back steps one turn, and keeps the turns after it.

import { follow } from "./board.js";

const shown = (name) => document.querySelector(`#position [name="old_${name}"]`).value;

// live.js is about to fetch an earlier URL. The server adds `later` to that URL's own turns.
document.addEventListener("returning", () => {
  const url = new URL(location);
  if ((url.searchParams.get("fen") ?? "") !== shown("fen")) return;
  url.searchParams.delete("turn");
  url.searchParams.set("later", shown("turns"));
  history.replaceState(history.state, "", url);
});

// A typed turn is a step like a tapped one, and so stays in this document's history.
document.addEventListener("submit", (event) => {
  if (event.target.id !== "typing") return;
  event.preventDefault();
  const turn = event.target.elements.turn.value;
  follow(() => {
    const query = new URLSearchParams(new FormData(event.target));
    query.set("turn", turn);
    return Object.assign(document.createElement("a"), { href: `?${query}` });
  });
});
