// Where findings come from: the data inside a report file, or the server. Both answer the same three questions.

const PAGE_SIZE = 100;

function fileSource(index) {
  const facets = ["severity", "rule", "tool", "model"];
  const rank = { error: 0, warning: 1, note: 2 };
  const rows = index.rows.toSorted((a, b) => rank[a.severity] - rank[b.severity]);
  for (const row of rows) {
    row.words = [row.conversation, row.rule, row.tool, row.text, row.summary].join("\n").toLowerCase();
  }
  let unpacked = {};

  function matching(filters, except) {
    const sought = (filters.q ?? "").toLowerCase();
    const active = facets.filter((name) => name !== except && name in filters);
    return rows.filter((row) => row.words.includes(sought) && active.every((name) => (row[name] ?? "") === filters[name]));
  }

  function counts(filters, name) {
    const found = new Map();
    for (const row of matching(filters, name)) found.set(row[name] ?? "", (found.get(row[name] ?? "") ?? 0) + 1);
    return [...found].map(([value, count]) => ({ value, count })).sort((a, b) => b.count - a.count);
  }

  function unpack(bundle) {
    const bytes = Uint8Array.from(atob(byId(`bundle-${bundle}`).textContent), (character) => character.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  }

  return {
    live: false,
    facets,
    async summary(filters) {
      const found = Object.fromEntries(facets.map((name) => [name, counts(filters, name)]));
      return { verdicts: index.verdicts, unchecked: index.unchecked, total: matching(filters).length, counts: found };
    },
    async page(filters, cursor) {
      const found = matching(filters);
      const end = (cursor ?? 0) + PAGE_SIZE;
      return { findings: found.slice(end - PAGE_SIZE, end), next: end < found.length ? end : null };
    },
    async conversation(id) {
      const row = rows.find((row) => row.id === id);
      if (!row) throw new Error("This report has no such finding.");
      if (unpacked.bundle !== row.bundle) unpacked = { bundle: row.bundle, views: unpack(row.bundle) };
      return (await unpacked.views)[row.position];
    },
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

  return {
    live: true,
    facets: ["severity", "rule", "tool", "model", "label"],
    summary: (filters) => request("v1/summary", filters),
    page: (filters, cursor) => request("v1/findings", { ...filters, limit: PAGE_SIZE, ...(cursor && { cursor }) }),
    conversation: (id) => request(`findings/${encodeURIComponent(id)}/view`),
    label(id, label) {
      const put = { method: "PUT", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ label }) };
      return request(`v1/findings/${encodeURIComponent(id)}/label`, {}, label ? put : { method: "DELETE" });
    },
  };
}

