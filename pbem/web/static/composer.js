// Puts the key from the URL's fragment into the mail link that the server wrote. It goes nowhere else.

const PLACE_FOR_KEY = "%00";
// Nothing but a key may get into the link, or a crafted fragment could add another recipient.
const isKey = new RegExp(`^${document.getElementById("sending").dataset.keyPattern}$`);
let key = null;

function refresh() {
  const fragment = location.hash.slice(1);
  if (isKey.test(fragment)) key = fragment;
  if (document.querySelector("[data-outdated]")) {
    key = null;
    history.replaceState(null, "", location.pathname + location.search);
  }
  const send = document.getElementById("send");
  if (!send || !key) return;
  send.href = send.dataset.mail.replaceAll(PLACE_FOR_KEY, key);
  send.hidden = document.getElementById("with-key").hidden = false;
  document.getElementById("without-key").hidden = true;
}

document.addEventListener("swapped", refresh);
addEventListener("hashchange", refresh);
refresh();
