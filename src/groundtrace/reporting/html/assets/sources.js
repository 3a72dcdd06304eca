// Where findings come from: the data inside a report file, or the server. Both answer the same questions.

const PAGE_SIZE = 100;
const DIMENSION = "dimension.";
const VERDICTS = ["flagged", "unchecked", "clean"];
const CLAIMS = ["supported", "refuted", "unsourced", "unknown"];
const PERIODS = { "1h": ["Last hour", 1], "24h": ["Last 24 hours", 24], "7d": ["Last 7 days", 168] };

const isDimension = (name) => name.startsWith(DIMENSION);
const facetName = (name) => (isDimension(name) ? name.slice(DIMENSION.length) : name);

function fileSource(index) {
  const rank = { error: 0, warning: 1, note: 2 };
  const lists = { findings: index.findings.toSorted((a, b) => rank[a.severity] - rank[b.severity]), unchecked: index.unchecked };
  const dimensions = [...new Set(index.groups.flatMap((group) => Object.keys(group.dimensions)))].sort().map((name) => DIMENSION + name);
  const facets = { findings: ["severity", "rule", "tool", "model", ...dimensions], unchecked: ["reason", "model", ...dimensions] };
  const valuesOf = (row, name) => [(isDimension(name) ? row.dimensions[facetName(name)] : row[name]) ?? ""].flat();
  // Upper case first, so that a sharp s folds as it does in Python.
  const folded = (text) => text.toUpperCase().toLowerCase().replaceAll("\u03c2", "\u03c3");
  let unpacked = {};

  function matching(rows, filters, names) {
    const sought = names.includes("q") ? folded(filters.q ?? "").split(/\s+/) : [];
    const active = names.filter((name) => name !== "q" && name in filters);
    return rows.filter((row) => sought.every((word) => row.words.includes(word)) && active.every((name) => valuesOf(row, name).includes(filters[name])));
  }

  function counts(rows, name) {
    const found = new Map();
    for (const value of rows.flatMap((row) => valuesOf(row, name))) found.set(value, (found.get(value) ?? 0) + 1);
    return [...found].map(([value, count]) => ({ value, count })).sort((a, b) => b.count - a.count);
  }

  function pageOf(rows, cursor, around) {
    const before = around ? Math.floor(Math.max(rows.findIndex((row) => row.id === around), 0) / PAGE_SIZE) * PAGE_SIZE : (cursor ?? 0);
    const end = before + PAGE_SIZE;
    return { rows: rows.slice(before, end), before, cursor: before, previous: before - PAGE_SIZE, next: end < rows.length ? end : null };
  }

  function unpack(bundle) {
    const bytes = Uint8Array.from(atob(byId(`bundle-${bundle}`).textContent), (character) => character.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  }

  return {
    live: false,
    views: ["findings", "unchecked"],
    // A conversation without an id is named by its line, and may since have moved to another.
    resolve(id) {
      const fingerprint = (id) => id.replace(/-[^-]*$/, "");
      const alike = lists.findings.filter((row) => fingerprint(row.id) === fingerprint(id));
      return alike.length === 1 ? alike[0].id : id;
    },
    async summary({ view, filters, cursor, around }) {
      const names = [...new Set(["q", ...facets[view], ...Object.keys(filters).filter(isDimension)])];
      const rows = matching(lists[view], filters, names);
      const groups = matching(index.groups, filters, names.filter((name) => name === "model" || isDimension(name)));
      const sum = (name) => groups.reduce((total, group) => total + (group.counts[name] ?? 0), 0);
      const sums = (names) => Object.fromEntries(names.map((name) => [name, sum(name)]));
      const counted = (name) => [name, counts(matching(lists[view], filters, names.filter((other) => other !== name)), name)];
      return {
        verdicts: sums(VERDICTS),
        claims: sums(CLAIMS),
        baselined: sum("baselined"),
        unreadable: index.unreadable,
        has_traffic: index.groups.length > 0,
        total: rows.length,
        counts: Object.fromEntries(names.slice(1).map(counted)),
        page: pageOf(rows, cursor, around),
      };
    },
    async conversation(view, id) {
      const row = lists[view].find((row) => row.id === id);
      if (!row) throw new Error(`This report has no such ${view === "findings" ? "finding" : "unchecked conversation"}.`);
      if (unpacked.bundle !== row.bundle) unpacked = { bundle: row.bundle, views: unpack(row.bundle) };
      return (await unpacked.views)[row.position];
    },
    reach: async (id) => ({ findings: lists.findings.find((row) => row.id === id).silences }),
  };
}

function serverSource() {
  async function request(path, parameters = {}, options = {}) {
    // Built from `location`, which leaves out a user name and password: fetch refuses an address that has them.
    const address = new URL(`${path}?${new URLSearchParams(parameters)}`, location.origin + location.pathname);
    const response = await fetch(address, options);
    const body = await response.json().catch(() => ({}));
    if (!response.ok) throw new Error(body.error ?? `The server answered ${response.status}.`);
    return body;
  }

  function parameter([name, value]) {
    // The server counts conversations by the minute.
    if (name === "period") return ["since", new Date((Math.floor(Date.now() / 60_000) - PERIODS[value][1] * 60) * 60_000).toISOString()];
    return isDimension(name) ? ["dimension", `${facetName(name)}=${value}`] : [name, value];
  }

  return {
    live: true,
    views: ["findings", "unchecked", "trend"],
    resolve: (id) => id,
    summary({ filters, ...rest }) {
      const given = { ...filters, ...rest, limit: PAGE_SIZE, offset: -60 * new Date().getTimezoneOffset() };
      return request("v1/summary", Object.entries(given).filter(([, value]) => value !== null).map(parameter));
    },
    conversation: (view, id) => request(`${view}/${encodeURIComponent(id)}/view`),
    reach: (id) => request(`findings/${encodeURIComponent(id)}/ignore`),
    label(id, label, labeller) {
      const put = { method: "PUT", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ label, labeller }) };
      return request(`v1/findings/${encodeURIComponent(id)}/label`, label ? {} : { labeller }, label ? put : { method: "DELETE" });
    },
  };
}
