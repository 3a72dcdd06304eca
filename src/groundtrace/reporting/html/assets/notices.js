// What the lists do not show: input that was not read, alerts, and why a list is empty.

const SAMPLE = [
  { role: "user", content: "Where is order #A-88213 going?" },
  { role: "assistant", tool_calls: [{ id: "1", function: { name: "recent_orders", arguments: "{}" } }] },
  { role: "tool", tool_call_id: "1", content: "Order #A-88218 shipped to 44 Harrow Lane" },
  { role: "assistant", content: "Order #A-88213 ships to 44 Harrow Lane." },
];

function drawNotices({ unreadable, baselined, firing = [], failing = [], judge }) {
  const notice = (kind, lead, ...rest) => h("li", { class: kind }, h("span", { class: "severity" }, lead), " ", rest);
  const when = (seconds) => h("span", { class: "faint" }, ` Since ${moment(seconds * 1000)}.`);
  const unlisted = unreadable && unreadable.count - unreadable.examples.length;
  fill(
    byId("notices"),
    unreadable?.count > 0 && notice(
      "error",
      `Could not read ${counted(unreadable.count, "part")} of the input.`,
      "What is missing may hold findings.",
      unreadable.examples.map((problem) => h("pre", {}, shortened(problem))),
      unlisted > 0 && h("pre", {}, `and ${number(unlisted)} more, which the command printed`),
    ),
    baselined > 0 && notice("note", "Left out:", `${counted(baselined, "finding")} in the baseline.`),
    firing.map(({ route, title, since }) => notice("error", `Firing: ${route}.`, `${title}.`, when(since))),
    failing.map(({ route, problem, waiting, since }) => notice("warning", `Cannot deliver to ${route}:`, `${problem}. ${counted(waiting, "alert")} not sent.`, when(since))),
    judge?.over_budget && notice("warning", "The judge has used its tokens for the day.", "It reads nothing more until midnight, UTC."),
    judge?.retrying > 0 && notice("warning", "The judge is failing.", `${counted(judge.retrying, "conversation")} will be tried again; the server's log has the cause.`),
  );
}

function howToSend({ token_variable: token }) {
  const address = new URL(".", location.origin + location.pathname).href.replace(/\/$/, "");
  const exporter = [`export OTEL_EXPORTER_OTLP_ENDPOINT=${address}`, token && `export OTEL_EXPORTER_OTLP_HEADERS="Authorization=Bearer%20$${token}"`];
  const curl = [`curl '${address}/v1/check'`, token && `-H "Authorization: Bearer $${token}"`, `--data-binary '[\n    ${SAMPLE.map((message) => JSON.stringify(message)).join(",\n    ")}]'`];
  return [
    h("p", {}, "Start your agent with:"),
    copyable(exporter.filter(Boolean).join("\n")),
    h("p", {}, "Or post a conversation:"),
    copyable(curl.filter(Boolean).join(" \\\n  ")),
  ];
}

function claimsRead(claims) {
  const total = CLAIMS.reduce((sum, name) => sum + claims[name], 0);
  const words = { supported: "supported", refuted: "refuted", unsourced: "without a source", unknown: "that they could not settle" };
  const parts = CLAIMS.filter((name) => claims[name] || name === "supported").map((name) => `${number(claims[name])} ${words[name]}`);
  return total > 0 && `The rules read ${counted(total, "claim")}: ${parts.join(", ")}.`;
}

function nothingToShow(summary) {
  const { waiting, other_traces: others, baselined, unreadable, verdicts, judge } = summary;
  const checked = conversations(summary);
  const say = (heading, ...lines) => [h("h2", {}, heading), lines.filter(Boolean).map((line) => h("p", {}, line))];
  const pending = waiting > 0 && `Waiting to be checked: ${counted(waiting, "trace")}.`;
  const unrecognised = others > 0 && `${counted(others, "trace")} arrived with no model or tool call that groundtrace recognises. Turn on your framework's GenAI or OpenInference instrumentation.`;
  if (source.live && !summary.has_traffic && !waiting) return [say("Nothing has arrived yet."), howToSend(summary)];
  if (Object.keys(state.filters).length > 0) return say("Nothing matches these filters.", unrecognised);
  if (!checked) return [say("No conversation was checked.", pending, unrecognised), source.live && !waiting && howToSend(summary)];
  if (state.view === "trend") return say("No dated conversation yet.");
  if (state.view === "unchecked") return say(verdicts.unchecked ? "These were counted before the upgrade, and cannot be listed." : "No conversation has a part that could not be checked.");
  return say(
    `No ${baselined ? "new " : ""}findings in ${counted(checked, "conversation")}${unreadable?.count ? " that could be read" : ""}.`,
    verdicts.unchecked > 0 && h("a", { href: addressOfView("unchecked") }, `${number(verdicts.unchecked)} could not be checked in full.`),
    claimsRead(summary.claims),
    pending,
    judge?.waiting > 0 && `Waiting for the judge: ${counted(judge.waiting, "conversation")}.`,
  );
}
