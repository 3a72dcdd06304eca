// The page's state, which lives in the address so that any view can be linked to, and its keys.

const POLL_MILLISECONDS = 3000;
const TYPING_MILLISECONDS = 150;

const source = byId("index") ? fileSource(JSON.parse(byId("index").textContent)) : serverSource();
const state = { filters: {}, selected: null, cursors: [null], page: { findings: [], next: null }, finding: null, drawn: "" };
let latestRefresh = 0;

const addressOf = (finding) => "#" + new URLSearchParams({ ...state.filters, ...(finding && { finding }) });

function readAddress() {
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  state.filters = Object.fromEntries(["q", ...source.facets].filter((name) => name in given).map((name) => [name, given[name]]));
  state.cursors = [null];
  byId("search").value = given.q ?? "";
  select(given.finding ?? null);
  return refresh();
}

function setFilters(filters) {
  Object.assign(state, { filters, cursors: [null], selected: null });
  history.replaceState(null, "", addressOf(null));
  return refresh();
}

function setFilter(name, value) {
  const { [name]: _, ...others } = state.filters;
  return setFilters(value === null ? others : { ...others, [name]: value });
}

function markSelected(reveal) {
  for (const row of byId("list").querySelectorAll(".row")) {
    const current = row.dataset.key === state.selected;
    row.setAttribute("aria-current", current);
    row.tabIndex = current ? 0 : -1;
    if (current && reveal) {
      if (innerWidth > 1000 || byId("list").contains(document.activeElement)) row.scrollIntoView({ block: "nearest" });
      if (byId("list").contains(document.activeElement)) row.focus();
    }
  }
  if (!byId("list").querySelector('[tabindex="0"]')) byId("list").querySelector(".row")?.setAttribute("tabindex", 0);
}

async function select(id) {
  Object.assign(state, { selected: id, finding: null });
  markSelected(true);
  if (id === null) return fill(byId("detail"));
  history.replaceState(null, "", addressOf(id));
  try {
    const view = await source.conversation(id);
    if (state.selected !== id) return;
    state.finding = view.findings.find((finding) => finding.id === id);
    drawDetail(view, state.finding);
  } catch (error) {
    if (state.selected === id) fill(byId("detail"), h("p", { class: "empty" }, error.message));
  }
}

function drawOverview(summary, page) {
  const filtered = Object.keys(state.filters).length > 0;
  const before = (state.cursors.length - 1) * PAGE_SIZE;
  const range = `${number(before + 1)}\u2013${number(before + page.findings.length)} of ${number(summary.total)}`;
  drawTotals(summary);
  drawFacets(summary, state.filters);
  fill(byId("range"), summary.total > page.findings.length ? range : counted(summary.total, "finding"));
  const rows = page.findings.map((row) => listRow(row, addressOf(row.id)));
  refill(byId("list"), rows.length ? rows : h("li", { class: "empty" }, nothingToShow(summary, filtered)));
  byId("clear").hidden = !filtered;
  byId("previous-page").disabled = state.cursors.length === 1;
  byId("next-page").disabled = page.next === null;
  markSelected(false);
}

async function refresh() {
  const mine = ++latestRefresh;
  let problem = null;
  try {
    const [summary, page] = await Promise.all([source.summary(state.filters), source.page(state.filters, state.cursors.at(-1))]);
    if (mine !== latestRefresh) return;
    const drawn = JSON.stringify([summary, page, state.filters, [...expandedFacets]]);
    if (drawn !== state.drawn) drawOverview(summary, page);
    Object.assign(state, { page, drawn });
    if (state.selected === null) select(page.findings[0]?.id ?? null);
  } catch (error) {
    problem = error instanceof TypeError ? "Cannot reach the server" : error.message;
  }
  const status = problem ?? (source.live ? "Live" : "");
  if (byId("connection").textContent !== status) byId("connection").textContent = status;
  byId("connection").classList.toggle("lost", problem !== null);
}

async function turnPage(step, landOn = 0) {
  if (step > 0 ? state.page.next === null || state.page.next === state.cursors.at(-1) : state.cursors.length === 1) return;
  const inList = byId("list").contains(document.activeElement);
  if (step > 0) state.cursors.push(state.page.next);
  else state.cursors.pop();
  await refresh();
  select(state.page.findings.at(landOn)?.id ?? null);
  if (inList) byId("list").querySelector('[aria-current="true"]')?.focus();
}

function move(step) {
  const rows = state.page.findings;
  const at = rows.findIndex((row) => row.id === state.selected);
  const next = rows[at < 0 ? 0 : at + step];
  return next ? select(next.id) : turnPage(step, step > 0 ? 0 : -1);
}

function setTheme(theme) {
  if (theme) document.documentElement.dataset.theme = theme;
  const dark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  byId("theme").textContent = dark ? "Light" : "Dark";
  byId("theme").onclick = () => {
    setTheme(dark ? "light" : "dark");
    remembered((storage) => storage.setItem("groundtrace-theme", dark ? "light" : "dark"));
  };
}

// Browsers may refuse storage to a page opened from a file.
function remembered(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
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
  if (event.target === byId("search")) {
    if (["Enter", "ArrowDown"].includes(event.key)) byId("list").querySelector('[tabindex="0"]')?.focus();
    else if (event.key === "Escape") event.target.blur();
    else return;
    return event.preventDefault();
  }
  const arrow = byId("list").contains(event.target) && { ArrowDown: "j", ArrowUp: "k" }[event.key];
  const action = KEYS[arrow || event.key];
  if (!action) return;
  event.preventDefault();
  action[1]();
}

async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, POLL_MILLISECONDS);
}

let typing;
byId("search").addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(() => setFilter("q", target.value.trim() || null), TYPING_MILLISECONDS);
});
byId("clear").onclick = () => ((byId("search").value = ""), setFilters({}));
byId("previous-page").onclick = () => turnPage(-1);
byId("next-page").onclick = () => turnPage(1);
byId("show-keys").onclick = () => byId("keys").showModal();
byId("close-keys").onclick = () => byId("keys").close();
fill(byId("key-list"), Object.entries(KEYS).map(([key, [text]]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, text)]));
addEventListener("keydown", onKey);
addEventListener("hashchange", readAddress);
setTheme(remembered((storage) => storage.getItem("groundtrace-theme")));
await readAddress();
if (source.live) setTimeout(poll, POLL_MILLISECONDS);
