// The tabs, the totals, the counts that double as filters, and the list.

const FACET_VALUES_SHOWN = 10;
const NO_VALUE = { tool: "no tool", model: "unknown", label: "not labelled" };
const VIEW_NAMES = { findings: "Findings", unchecked: "Could not check", trend: "Trend" };
const expandedFacets = new Set();

const valueName = (name, value) => (name === "label" ? LABEL_NAMES[value] : value) || (NO_VALUE[name] ?? `no ${facetName(name)}`);
const conversations = (summary) => VERDICTS.reduce((sum, name) => sum + summary.verdicts[name], 0);

function drawTabs() {
  const tab = (view) => h("a", { href: addressOfView(view), "data-key": view, "aria-current": view === state.view ? "page" : null }, VIEW_NAMES[view]);
  refill(byId("views"), source.views.map(tab));
}

function drawTotals(summary) {
  const parts = VERDICTS.map((name) => [DOT, h("b", {}, number(summary.verdicts[name])), ` ${name}`]);
  fill(byId("totals"), counted(conversations(summary), "conversation"), parts, summary.undated > 0 && ` (${number(summary.undated)} from before the upgrade, undated)`);
}

function drawPeriods(summary) {
  const { period, since, until } = state.filters;
  const days = summary.retention_days;
  const shorter = Object.entries(PERIODS).filter(([name, [, hours]]) => hours < days * 24 || name === period);
  const options = [...shorter.map(([name, [words]]) => [name, words]), ["", `Last ${counted(days, "day")} (all)`]];
  if (since || until) options.push(["chosen", `${since ? moment(since) : "Start"} \u2013 ${until ? moment(until) : "now"}`]);
  const chosen = since || until ? "chosen" : (period ?? "");
  const drawn = JSON.stringify([options, chosen]);
  // Redrawing would close the menu under the user's hand.
  if (byId("period").dataset.drawn === drawn) return;
  fill(byId("period"), options.map(([value, words]) => h("option", { value }, words)));
  Object.assign(byId("period"), { hidden: false, value: chosen }).dataset.drawn = drawn;
}

function facet(name, counts, filters) {
  const chosen = filters[name];
  const shown = counts.filter(({ value }, index) => index < FACET_VALUES_SHOWN || expandedFacets.has(name) || value === chosen);
  if (name in filters && !shown.some(({ value }) => value === chosen)) shown.push({ value: chosen, count: 0 });
  const button = ({ value, count }) => {
    const text = valueName(name, value);
    const attributes = { class: "facet", type: "button", title: text, "data-key": `${name}:${value}`, "aria-pressed": value === chosen };
    const style = { "--share": count && count / counts[0].count };
    return h("button", { ...attributes, style, onclick: () => setFilters({ [name]: value === chosen ? null : value }) }, h("span", {}, text), h("b", {}, number(count)));
  };
  const expand = () => (expandedFacets.add(name), refresh());
  const rest = counts.slice(shown.length);
  return shown.length > 0 && h(
    "section",
    { "aria-label": `By ${facetName(name)}` },
    h("h3", {}, facetName(name)),
    shown.map(button),
    rest.length > 0 && h("button", { class: "fold", type: "button", "data-key": `${name}:${rest[0].value}`, onclick: expand }, `Show ${number(rest.length)} more`),
  );
}

function drawFacets({ counts, counted_only: earlier = [] }) {
  const reason = ({ reason, count, example }) => h("p", {}, h("b", {}, number(count)), ` \u00d7 ${reason}`, h("div", { class: "faint" }, example));
  refill(
    byId("facets"),
    Object.entries(counts).toSorted(([one], [other]) => isDimension(other) - isDimension(one)).map(([name, values]) => facet(name, values, state.filters)),
    earlier.length > 0 && [h("h3", {}, "Counted before the upgrade"), earlier.map(reason)],
  );
}

function listRow(row) {
  const open = (event) => event.ctrlKey || event.metaKey || (event.preventDefault(), choose(row.id));
  const link = (kind, title, ...lines) => h("li", {}, h("a", { class: `row ${kind}`, href: addressOf({ selected: row.id }), "data-key": row.id, title, onclick: open }, lines));
  const place = (...names) => h("span", { class: "faint" }, [row.time && moment(row.time), row.dimensions.agent, ...names].filter(Boolean).join(DOT));
  const tag = (text) => text && h("span", { class: "tag" }, text);
  if (row.reason) {
    const reasons = row.reason.join("; ");
    return link("", reasons, h("span", {}, h("b", {}, row.conversation)), h("span", {}, row.verdict === "flagged" && [tag("flagged too"), " "], reasons), place());
  }
  return link(
    row.severity,
    row.summary,
    h("span", {}, h("span", { class: "severity" }, row.severity), " ", h("b", {}, row.rule), tag(LABEL_NAMES[row.label])),
    h("code", {}, shortened(row.text || row.summary)),
    place(row.conversation, row.tool),
  );
}

function drawList(summary) {
  const { rows, before, next } = summary.page;
  const range = `${number(before + 1)}\u2013${number(before + rows.length)} of ${number(summary.total)}`;
  fill(byId("range"), rows.length && summary.total > rows.length ? range : counted(summary.total, state.view === "findings" ? "finding" : "conversation"));
  refill(byId("list"), rows.map(listRow));
  byId("previous-page").disabled = before === 0;
  byId("next-page").disabled = next === null;
}
