// Follows a link by fetching its page and swapping the parts that are marked data-live, so that the page
// neither jumps nor flashes. The server draws everything, and every link works without this.

const MOST_REMEMBERED = 40;
const remembered = new Map();
let waiting = 0;
let queue = Promise.resolve();

export const isBusy = () => waiting > 0;

function destination(control) {
  return new URL(control.getAttribute("href") ?? control.getAttribute("formaction"), location.href);
}

async function load(control) {
  const options = control.form ? { method: "POST", body: new FormData(control.form) } : {};
  const response = await fetch(destination(control), options);
  if (!response.ok) throw new Error(response.statusText);
  return { url: response.url, html: await response.text() };
}

// Fetches ahead, so that the next step of a replay is there at once.
export function prepare(control) {
  const key = destination(control).href;
  if (remembered.has(key)) return;
  if (remembered.size >= MOST_REMEMBERED) remembered.delete(remembered.keys().next().value);
  const loading = load(control);
  remembered.set(key, loading);
  loading.catch(() => remembered.delete(key));
}

function show(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const pairs = [...document.querySelectorAll("[data-live]")].map((old) => [old, page.getElementById(old.id)]);
  if (pairs.some(([, fresh]) => !fresh)) throw new Error("The page has changed its shape.");
  const focused = document.activeElement;
  const region = focused.closest("[data-live]");
  for (const [old, fresh] of pairs) {
    const scrolled = old.scrollTop;
    old.replaceChildren(...fresh.childNodes);
    old.scrollTop = scrolled;
  }
  if (!focused.isConnected) {
    const heir = document.getElementById(focused.id) ?? region.querySelector("[aria-current]");
    (heir ?? document.getElementById("told")).focus({ preventScroll: true });
  }
}

async function visit(control) {
  try {
    const { url, html } = await (remembered.get(destination(control).href) ?? load(control));
    show(html);
    if (!control.form) history.replaceState(null, "", url + location.hash);
    document.dispatchEvent(new Event("swapped"));
  } catch {
    // Let the browser show what went wrong.
    if (control.form) control.form.requestSubmit(control);
    else location.assign(destination(control).href + location.hash);
  }
}

// `find` is called when the steps before it are done, so that quick presses of Next each count.
export function follow(find) {
  waiting += 1;
  queue = queue.then(async () => {
    const control = find();
    if (control) await visit(control);
    waiting -= 1;
  });
}
