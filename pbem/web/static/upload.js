// The upload page. The server keeps no record, so the tab's history does: an entry has the text that was
// read, the place in it, and what has been typed since. A reload or Back sends that text again.

import { enqueue, load } from "./live.js";

const TYPING_PAUSE_MS = 400; // browsers limit how often the history may change
const form = () => document.getElementById("sent");
const box = () => document.getElementById("record");
const keep = (changes) => history.replaceState({ ...history.state, ...changes }, "");
const place = () => document.getElementById("place")?.dataset.query ?? "";

let shownEntry = null;
let isSending = false;
let isSecondClickStray = false;
let typing;

async function showPage(url, sent) {
  const page = new DOMParser().parseFromString((await load(url, sent)).html, "text/html");
  if (page.getElementById("sent")) {
    document.querySelector("main").replaceChildren(...page.querySelector("main").childNodes);
    return true;
  }
  // A proxy's refusal, or an error page of ours.
  const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
  notice.textContent = (page.querySelector("main") ?? page.body).textContent.slice(0, 500);
  document.getElementById("faults").replaceChildren(notice);
  return false;
}

async function send(url) {
  const typed = box().value;
  keep({ typed });
  if (await showPage(url, form())) {
    const text = box().value;
    box().value = text || typed; // a text that is too large does not come back
    shownEntry = Math.random();
    history.pushState({ entry: shownEntry, text, typed: box().value, game: form().dataset.game }, "");
  }
  isSecondClickStray = true;
  scrollTo(0, 0);
  document.querySelector("main").focus({ preventScroll: true });
}

async function restore() {
  const { entry = null, text, typed, game, query } = history.state ?? {};
  if (entry !== shownEntry) {
    const url = new URL(form().action);
    for (const pair of new URLSearchParams(query)) url.searchParams.set(...pair);
    if (game) url.searchParams.set("game", game);
    form().reset();
    box().value = text ?? "";
    if (await showPage(url, text ? form() : null)) shownEntry = entry;
  }
  if (typed !== undefined) box().value = typed;
}

document.addEventListener("submit", (event) => {
  if (event.target !== form()) return;
  event.preventDefault();
  if (isSending) return;
  isSending = true;
  const url = event.submitter?.getAttribute("formaction") ?? form().action;
  enqueue(() => send(url).finally(() => (isSending = false)));
});

document.addEventListener("click", (event) => {
  // The second click of a double click must not land on whatever the new page has in that place.
  isSecondClickStray &&= event.detail > 1;
  const language = event.target.closest(".languages a");
  if (isSecondClickStray || language) event.preventDefault();
  if (language) {
    history.replaceState(history.state, "", language.href);
    location.reload();
  }
}, { capture: true });

document.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => keep({ typed: box().value }), TYPING_PAUSE_MS);
});

document.addEventListener("swapped", () => {
  if (shownEntry && history.state?.entry === shownEntry && history.state.query !== place()) keep({ query: place() });
});

addEventListener("popstate", () => {
  clearTimeout(typing);
  enqueue(restore);
});

if (history.state) enqueue(restore);
