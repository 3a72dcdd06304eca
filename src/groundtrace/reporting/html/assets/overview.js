// The totals, the counts that double as filters, and the list of findings.

const FACET_VALUES_SHOWN = 10;
const NO_VALUE = { tool: "no tool", model: "unknown", label: "not labelled" };
const expandedFacets = new Set();

function drawTotals({ verdicts }) {
  const names = ["flagged", "unchecked", "clean"];
  const total = names.reduce((sum, name) => sum + (verdicts[name] ?? 0), 0);
  const parts = names.map((name) => [DOT, h("b", {}, number(verdicts[name] ?? 0)), ` ${name}`]);
  fill(byId("totals"), counted(total, "conversation"), parts);
}

function facet(name, counts, filters) {
  const chosen = filters[name];
  const shown = counts.filter(({ value }, index) => index < FACET_VALUES_SHOWN || expandedFacets.has(name) || value === chosen);
  if (name in filters && !shown.some(({ value }) => value === chosen)) shown.push({ value: chosen, count: 0 });
  const button = ({ value, count }) => {
    const text = (name === "label" ? LABEL_NAMES[value] : value) || NO_VALUE[name];
    const attributes = { class: "facet", type: "button", title: text, "data-key": `${name}:${value}`, "aria-pressed": value === chosen };
    const style = { "--share": count && count / counts[0].count };
    return h("button", { ...attributes, style, onclick: () => setFilter(name, value === chosen ? null : value) }, h("span", {}, text), h("b", {}, number(count)));
  };
  const expand = () => (expandedFacets.add(name), refresh());
  const rest = counts.slice(shown.length);
  return shown.length > 0 && h(
    "section",
    { "aria-label": `By ${name}` },
    h("h3", {}, name),
    shown.map(button),
    rest.length > 0 && h("button", { class: "fold", type: "button", "data-key": `${name}:${rest[0].value}`, onclick: expand }, `Show ${number(rest.length)} more`),
  );
}

function drawFacets(summary, filters) {
  refill(byId("facets"), source.facets.map((name) => facet(name, summary.counts[name], filters)));
  const reason = ({ reason, count, examples }) =>
    h("p", {}, h("b", {}, number(count)), ` \u00d7 ${shortened(reason)}`, h("div", { class: "faint" }, examples.join(", ")));
  fill(byId("unchecked"), summary.unchecked.length > 0 && [h("h3", {}, "Could not check"), summary.unchecked.map(reason)]);
}

function listRow(row, href) {
  const time = row.time && new Date(row.time).toLocaleString(undefined, { dateStyle: "short", timeStyle: "medium" });
  const open = (event) => event.ctrlKey || event.metaKey || (event.preventDefault(), select(row.id));
  return h("li", {}, h(
    "a",
    { class: `row ${row.severity}`, href, "data-key": row.id, title: row.summary, onclick: open },
    h("span", {}, h("span", { class: "severity" }, row.severity), " ", h("b", {}, row.rule), row.label && h("span", { class: "tag" }, LABEL_NAMES[row.label])),
    h("code", {}, shortened(row.text || row.summary)),
    h("span", { class: "faint" }, [time, row.conversation, row.tool].filter(Boolean).join(DOT)),
  ));
}

function nothingToShow(summary, filtered) {
  if (filtered) return "No finding matches these filters.";
  if (!source.live || Object.values(summary.verdicts).some(Boolean)) return "No findings.";
  const address = new URL(".", location.origin + location.pathname).href.replace(/\/$/, "");
  return ["Nothing has arrived yet. Start your agent with ", h("pre", { class: "text" }, `OTEL_EXPORTER_OTLP_ENDPOINT=${address}`), " or POST a conversation to /v1/check."];
}

