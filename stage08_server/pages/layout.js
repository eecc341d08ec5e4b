// Runs on every page of the layout, and shows who is logged in. The page itself does not
// say, because a static page or a 404 must not wait for the database.
"use strict";

// If the server cannot say who is logged in, the navigation stays as it is.
async function showAccount() {
  const account = document.querySelector("#account");
  try {
    const reply = await fetch("/_/account");
    if (!reply.ok) return;
    const html = await reply.text();  // The server has escaped the name.
    if (html !== showAccount.shown) account.innerHTML = showAccount.shown = html;
  } catch {
    // The server cannot be reached. The user's next click will report that.
  } finally {
    document.body.classList.add("account-checked");
  }
}

for (const link of document.querySelectorAll("nav > a")) {
  if (link.pathname === location.pathname) link.setAttribute("aria-current", "page");
}

if (document.querySelector("#account")) {
  showAccount();

  // The user may have logged in or out in another tab.
  document.addEventListener("visibilitychange", () => document.hidden || showAccount());
  addEventListener("focus", showAccount);

  // For Back and Forward, a browser may keep a whole page in memory, even one sent with
  // "Cache-Control: no-store". The login may have ended since, so ask the server again.
  addEventListener("pagehide", (event) => {
    if (event.persisted) document.body.hidden = true;
  });
  addEventListener("pageshow", (event) => {
    if (event.persisted) location.reload();
  });
}
