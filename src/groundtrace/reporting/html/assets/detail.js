// One finding: what was said, where it came from, and the conversation around both.

const EXCERPT_MARGIN = 140;
const LONGEST_QUOTE = 600;

const shortened = (text) => (text.length > LONGEST_QUOTE ? text.slice(0, LONGEST_QUOTE).toWellFormed() + "\u2026" : text);

// The marked words with the rest of their line, or `fallback` where they were not found in the conversation.
function excerpt(view, finding, mark, kind, fallback) {
  if (!mark) return h("pre", {}, shortened(fallback));
  const message = view.messages[mark.message];
  const call = message.calls[mark.call];
  const text = (call ?? message).text;
  const [start, end] = unitSpan(text, mark.span);
  const [first, last] = unitSpan(text, mark.around);
  const from = Math.max(first, start - EXCERPT_MARGIN);
  const to = Math.min(last, end + EXCERPT_MARGIN, start + LONGEST_QUOTE);
  const indent = text.slice(from, start).search(/\S|$/);
  const ranges = [{ start, end, wrap: (content) => h("mark", { class: kind }, content) }, ...keyRanges(text, finding.keys)];
  return h("pre", {}, call && `${call.name}(`, from > first && "\u2026", marked(text, from + indent, to, ranges), to < last && "\u2026", call && ")");
}

function evidence(view, finding) {
  const origin = finding.source;
  const link = (go, ...words) =>
    h("a", { href: location.hash, onclick: (event) => (event.preventDefault(), go(finding)) }, words.filter(Boolean).join(DOT));
  const entry = (name, ...content) => [h("dt", {}, name), h("dd", {}, content)];
  return h(
    "dl",
    { class: "evidence" },
    entry("Claim", excerpt(view, finding, finding.claim, "claim", finding.text), link(showClaim, `message ${finding.message}`)),
    origin && entry(
      "Source",
      excerpt(view, finding, finding.source_mark, "source", origin.text),
      link(showSource, origin.message === null ? "outside the conversation" : `message ${origin.message}`, origin.tool, origin.path),
    ),
    Object.entries(finding.facts).map(([name, value]) => entry(name[0].toUpperCase() + name.slice(1), h("pre", {}, shortened(value)))),
    finding.repeats.length > 0 && entry("Said again", h("pre", {}, [...new Set(finding.repeats.map((mark) => `message ${mark.message}`))].join(", "))),
  );
}

function drawDetail(view, finding) {
  const place = [view.id, view.model, view.origin !== view.id && view.origin].filter(Boolean).join(DOT);
  fill(
    byId("detail"),
    h("div", {}, h("h2", { class: finding.severity }, h("span", { class: "severity" }, finding.severity), " ", finding.rule), h("p", { class: "faint" }, place)),
    finding.withdrawn && h("p", { class: "caveat" }, "Withdrawn: more of this trace arrived, and the finding no longer holds. The conversation is shown as it then stood."),
    h("p", { class: "summary" }, finding.summary),
    finding.keys && diagram(finding),
    evidence(view, finding),
    labelButtons(finding),
    view.messages.length > 0 && [h("h3", {}, "Conversation"), transcript(view, finding)],
  );
  byId("detail").scrollTop = 0;
}

