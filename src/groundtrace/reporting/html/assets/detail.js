// One finding, with what was said and where it came from, or why a conversation could not be checked.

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

const dotted = (...parts) => parts.filter(Boolean).join(DOT);
const entry = (name, ...content) => [h("dt", {}, name), h("dd", {}, content)];

// Only a message that the page holds is a link.
function messageLink(view, index, jump, ...more) {
  const words = dotted(index === null ? "outside the conversation" : `message ${index}`, ...more);
  return view.messages[index] ? jumpLink({}, jump, words) : h("span", { class: "faint" }, words);
}

function evidence(view, finding) {
  const origin = finding.source;
  const repeats = [...new Set(finding.repeats.map((mark) => mark.message))];
  const repeat = (index, place) => [place > 0 && ", ", messageLink(view, index, () => jumpTo(`repeat-${index}`, `message-${index}`))];
  return h(
    "dl",
    { class: "evidence" },
    entry("Claim", excerpt(view, finding, finding.claim, "claim", finding.text), messageLink(view, finding.message, () => showClaim(finding))),
    origin && entry(
      "Source",
      excerpt(view, finding, finding.source_mark, "source", origin.text),
      messageLink(view, origin.message, () => showSource(finding), origin.tool, origin.path),
    ),
    Object.entries(finding.facts).map(([name, value]) => entry(name[0].toUpperCase() + name.slice(1), h("pre", {}, shortened(value)))),
    repeats.length > 0 && entry("Said again", h("pre", {}, repeats.map(repeat))),
  );
}

function titled(view, title) {
  const dimensions = Object.entries(view.dimensions).map(([name, value]) => `${name}: ${value}`);
  return h("div", {}, title, h("p", { class: "faint" }, dotted(view.id, view.model, ...dimensions, view.origin !== view.id && view.origin)));
}

function findingDetail(view, finding) {
  const anchors = [finding.message, finding.source?.message ?? finding.message, ...finding.repeats.map((mark) => mark.message)];
  return [
    titled(view, h("h2", { class: finding.severity }, h("span", { class: "severity" }, finding.severity), " ", finding.rule)),
    finding.withdrawn && h("p", { class: "caveat" }, `Withdrawn: ${finding.withdrawn}. The conversation is shown as it stood when this was found.`),
    h("p", { class: "summary" }, finding.summary),
    finding.keys && diagram(finding),
    evidence(view, finding),
    labelButtons(finding),
    view.messages.length > 0 && [h("h3", {}, "Conversation"), transcript(view, finding, anchors)],
  ];
}

function uncheckedDetail(view) {
  const cause = (items) => {
    const places = items.filter((item) => item.message !== null);
    const place = (item) => h("div", {}, messageLink(view, item.message, () => jumpTo(`message-${item.message}`)), item.text && [" ", h("code", {}, shortened(item.text))]);
    const rules = [...new Set(items.flatMap((item) => item.rules))];
    return h(
      "dl",
      { class: "evidence cause" },
      entry("Reason", shortened(items[0].reason)),
      entry("Where", places.length ? places.map(place) : "the whole conversation"),
      entry(rules.length === 1 ? "Rule" : "Rules", rules.join(", ") || "all"),
      entry("Fix", items[0].remedy),
    );
  };
  const anchors = view.unchecked.map((item) => item.message ?? 0);
  const absent = source.live ? "The server does not hold its messages: see server.keep_unchecked." : "This report does not hold its messages.";
  return [
    titled(view, h("h2", {}, "Could not check")),
    [...Map.groupBy(view.unchecked, (item) => item.reason).values()].map(cause),
    view.messages.length > 0 ? [h("h3", {}, "Conversation"), transcript(view, null, anchors)] : h("p", { class: "faint" }, absent),
  ];
}
