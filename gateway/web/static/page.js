// Keeps the first screen current. A tab that is left open must never go on saying that all is well.
const EVERY_MS = 20000;
const PATIENCE_MS = 15000;

function show(part, html) {
  if (part.innerHTML !== html) part.innerHTML = html; // Or a screen reader would read it out anew each time.
}

async function refresh() {
  if (document.hidden) return;
  try {
    const response = await fetch(location.pathname, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (response.redirected) return location.assign(response.url);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const html = fresh.getElementById(part.id).innerHTML; // Throws on any page but the first screen.
      if (part.id === "state" && part.innerHTML !== html) document.querySelector("main > .news")?.remove();
      show(part, html);
    }
  } catch {
    show(document.getElementById("state"), document.getElementById("out-of-reach").innerHTML);
  }
}

setInterval(refresh, EVERY_MS);
document.addEventListener("visibilitychange", refresh);
addEventListener("online", refresh);
addEventListener("pageshow", (event) => event.persisted && refresh());
