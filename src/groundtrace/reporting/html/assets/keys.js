// The keys and controls, and the page's start.

const TYPING_MILLISECONDS = 150;

function setTheme(theme) {
  if (theme) document.documentElement.dataset.theme = theme;
  const dark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  byId("theme").textContent = dark ? "Light" : "Dark";
  byId("theme").onclick = () => {
    setTheme(dark ? "light" : "dark");
    remembered((storage) => storage.setItem("groundtrace-theme", dark ? "light" : "dark"));
  };
}

const KEYS = {
  j: ["Next finding", () => move(1)],
  k: ["Previous finding", () => move(-1)],
  "]": ["Next page", () => turnPage(1)],
  "[": ["Previous page", () => turnPage(-1)],
  c: ["Go to the claim", () => state.finding && showClaim(state.finding)],
  s: ["Go to the source", () => state.finding && showSource(state.finding)],
  ...(source.live && {
    y: ["Label: correct", () => state.finding && byId("label-correct").click()],
    n: ["Label: false alarm", () => state.finding && byId("label-false_alarm").click()],
  }),
  "/": ["Search", () => byId("search").select()],
  x: ["Clear the filters", () => byId("clear").click()],
  t: ["Light or dark", () => byId("theme").click()],
  "?": ["This list", () => byId("keys").showModal()],
};

function onKey(event) {
  // AltGr, which many layouts need for brackets, is reported as Ctrl and Alt together.
  if (event.metaKey || (event.ctrlKey && !event.altKey) || byId("keys").open) return;
  if (event.target.matches("input, select")) {
    if (event.target === byId("search") && ["Enter", "ArrowDown"].includes(event.key)) byId("list").querySelector('[tabindex="0"]')?.focus();
    else if (event.target.matches("input") && ["Enter", "Escape"].includes(event.key)) event.target.blur();
    else return;
    return event.preventDefault();
  }
  const step = byId("list").contains(event.target) && { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const action = step ? () => move(step, true) : KEYS[event.key]?.[1];
  if (!action) return;
  event.preventDefault();
  action();
}

let typing;
byId("search").addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  // One search is one step back, however many letters it took.
  typing = setTimeout(() => setFilters({ q: target.value.trim() || null }, "q" in state.filters), TYPING_MILLISECONDS);
});
byId("period").onchange = ({ target }) => setFilters({ period: target.value || null, since: null, until: null });
byId("clear").onclick = () => go({ filters: {} });
byId("previous-page").onclick = () => turnPage(-1);
byId("next-page").onclick = () => turnPage(1);
byId("show-keys").onclick = () => byId("keys").showModal();
byId("close-keys").onclick = () => byId("keys").close();
fill(byId("key-list"), Object.entries(KEYS).map(([key, [text]]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, text)]));
addEventListener("keydown", onKey);
addEventListener("hashchange", readAddress);
addEventListener("resize", () => state.summary?.trend && state.view === "trend" && draw(state.summary));
history.scrollRestoration = "manual";
byId("unfinished").remove();
setTheme(remembered((storage) => storage.getItem("groundtrace-theme")));
await readAddress();
if (source.live) setTimeout(poll, POLL_MILLISECONDS);
