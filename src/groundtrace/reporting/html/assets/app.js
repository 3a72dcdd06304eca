// The page's state, which lives in the address, so that any view can be linked to and Back returns to it.

const POLL_MILLISECONDS = 3000;
// A large database is slow to count: rest this many times as long.
const REST_FACTOR = 5;
const SHARED_FILTERS = ["model", "period", "since", "until"];
const OWN_FILTERS = { findings: ["q", "severity", "rule", "tool", "label"], unchecked: ["q", "reason"], trend: [] };
const SERVER_FILTERS = ["label", "period", "since", "until"];
const SELECTED = { findings: "finding", unchecked: "conversation" };

const source = byId("index") ? fileSource(JSON.parse(byId("index").textContent)) : serverSource();
const state = { view: "findings", filters: {}, by: null, selected: null, cursor: null, around: null, summary: null, finding: null, trail: [], drawn: "" };
let latestRefresh = 0;

const isNarrow = () => matchMedia("(max-width: 1000px)").matches;
const listedRows = () => state.summary?.page?.rows ?? [];
const withChanges = (filters, changes) => Object.fromEntries(Object.entries({ ...filters, ...changes }).filter(([, value]) => value !== null));

function filtersFor(view, given) {
  const applies = (name) => isDimension(name) || [...SHARED_FILTERS, ...OWN_FILTERS[view]].includes(name);
  const isKnown = (name, value) => (source.live || !SERVER_FILTERS.includes(name)) && (name !== "period" || Object.hasOwn(PERIODS, value));
  return Object.fromEntries(Object.entries(given).filter(([name, value]) => applies(name) && isKnown(name, value)));
}

function addressOf(changes) {
  const { view, filters, by, selected } = { ...state, selected: null, ...changes };
  const named = { view: view === "findings" ? null : view, by, [SELECTED[view]]: selected };
  return "#" + new URLSearchParams(withChanges(filtersFor(view, filters), named));
}

const addressOfView = (view) => addressOf({ view, by: null });

function remember(address, replace) {
  if (address !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", address);
}

function go(changes, replace = false) {
  remember(addressOf(changes), replace);
  return readAddress();
}

const setFilters = (changes, replace) => go({ filters: withChanges(state.filters, changes) }, replace);

async function readAddress() {
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const view = source.views.includes(given.view) ? given.view : "findings";
  const selected = given[SELECTED[view]] ? source.resolve(given[SELECTED[view]]) : null;
  const by = view === "trend" && (given.by === "model" || isDimension(given.by ?? "")) ? given.by : null;
  Object.assign(state, { view, filters: filtersFor(view, given), by, selected, cursor: null, around: selected, finding: null });
  if (byId("search").value.trim() !== (state.filters.q ?? "")) byId("search").value = state.filters.q ?? "";
  fill(byId("detail"));
  drawTabs();
  await refresh();
  if (selected !== null && selected === state.selected) await select(selected, isNarrow());
}

function markSelected(reveal) {
  const inList = byId("list").contains(document.activeElement);
  for (const row of byId("list").querySelectorAll(".row")) {
    const current = row.dataset.key === state.selected;
    row.setAttribute("aria-current", current);
    row.tabIndex = current ? 0 : -1;
    if (current && reveal && (inList || !isNarrow())) row.scrollIntoView({ block: "nearest" });
    if (current && reveal && inList) row.focus();
  }
  if (!byId("list").querySelector('[tabindex="0"]')) byId("list").querySelector(".row")?.setAttribute("tabindex", 0);
  if (listedRows().some((row) => row.id === state.selected)) state.trail = listedRows().map((row) => row.id);
}

// Where the panes are stacked, `bringIntoView` scrolls to the top of the finding.
async function select(id, bringIntoView) {
  Object.assign(state, { selected: id, finding: null });
  markSelected(true);
  try {
    const view = await source.conversation(state.view, id);
    if (state.selected !== id) return;
    state.finding = view.findings.find((finding) => finding.id === id) ?? null;
    fill(byId("detail"), state.finding ? findingDetail(view, state.finding) : uncheckedDetail(view));
  } catch (error) {
    if (state.selected !== id) return;
    fill(byId("detail"), h("p", { class: "empty" }, error.message));
  }
  byId("detail").scrollTop = 0;
  if (bringIntoView) byId("detail").scrollIntoView();
}

function choose(id, bringIntoView = isNarrow()) {
  remember(addressOf({ selected: id }), false);
  return select(id, bringIntoView);
}

function draw(summary) {
  const isEmpty = summary.total === 0;
  const isTrend = state.view === "trend";
  drawTotals(summary);
  drawNotices(summary);
  drawFacets(summary);
  if (source.live) drawPeriods(summary);
  byId("search").hidden = byId("findings").hidden = isTrend;
  byId("clear").hidden = Object.keys(state.filters).length === 0;
  byId("nothing").hidden = !isEmpty || state.selected !== null;
  byId("trend").hidden = !isTrend || isEmpty;
  byId("detail").hidden = isTrend || !byId("nothing").hidden;
  fill(byId("nothing"), isEmpty && nothingToShow(summary));
  if (!isTrend) drawList(summary);
  else if (!isEmpty) drawTrend(summary);
  markSelected(false);
}

async function refresh() {
  const mine = ++latestRefresh;
  let problem = null;
  try {
    const { view, filters, by, cursor, around } = state;
    const summary = await source.summary({ view, filters, by, cursor, around });
    if (mine !== latestRefresh) return;
    Object.assign(state, { summary, cursor: summary.page?.cursor ?? null, around: null });
    // A chart's right edge moves with the clock, which is no reason to redraw under the pointer.
    const drawn = JSON.stringify([{ ...summary, trend: { ...summary.trend, end: 0 } }, view, filters, by, [...expandedFacets], state.selected === null, innerWidth]);
    if (drawn !== state.drawn) draw(summary);
    state.drawn = drawn;
    const [first] = listedRows();
    if (state.selected === null && first) {
      remember(addressOf({ selected: first.id }), true);
      select(first.id, false);
    }
  } catch (error) {
    problem = error instanceof TypeError && source.live ? "Cannot reach the server" : error.message;
  }
  const status = problem ?? (source.live ? "Live" : "");
  if (byId("connection").textContent !== status) byId("connection").textContent = status;
  byId("connection").classList.toggle("lost", problem !== null);
}

async function turnPage(step, landOn = 0, bringIntoView = false) {
  const page = state.summary?.page;
  if (!page || (step > 0 ? page.next === null : page.before === 0)) return;
  const inList = byId("list").contains(document.activeElement);
  state.cursor = step > 0 ? page.next : page.previous;
  await refresh();
  const row = listedRows().at(landOn);
  if (row) choose(row.id, bringIntoView);
  if (inList) byId("list").querySelector('[aria-current="true"]')?.focus();
}

// The selected row may have left the list, as when it is labelled under "not labelled": go on from where it stood.
function neighbour(step) {
  const ids = listedRows().map((row) => row.id);
  if (ids.includes(state.selected)) return ids[ids.indexOf(state.selected) + step];
  if (!state.trail.includes(state.selected)) return ids[0];
  const above = state.trail.slice(0, state.trail.indexOf(state.selected));
  const below = state.trail.slice(above.length + 1).find((id) => ids.includes(id));
  const gap = below ? ids.indexOf(below) : ids.findLastIndex((id) => above.includes(id)) + 1;
  return ids[step > 0 ? gap : gap - 1];
}

// From the list the arrows go on through it. Otherwise they should next scroll the finding.
function move(step, staysInList) {
  if (!staysInList) byId("detail").focus({ preventScroll: true });
  const [next, bringIntoView] = [neighbour(step), isNarrow() && !staysInList];
  return next ? choose(next, bringIntoView) : turnPage(step, step > 0 ? 0 : -1, bringIntoView);
}

async function poll() {
  const started = performance.now();
  if (!document.hidden) await refresh();
  setTimeout(poll, Math.max(POLL_MILLISECONDS, REST_FACTOR * (performance.now() - started)));
}
