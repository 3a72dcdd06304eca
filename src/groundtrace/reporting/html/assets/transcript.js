// The conversation, with the claim, its source and the look-alike keys marked. What is far from them is folded.

const NEAR_CHARACTERS = 300;
const NEAR_LINES = 5;
const SHORTEST_FOLD = 160;
const NEAR_MESSAGES = 3;
const LONG_CONVERSATION = 24;
const MAX_KEY_MARKS = 200;

// A range is {start, end, wrap, pinned}. Earlier ranges wrap later ones; pinned ones are never folded away.
function findingRanges(text, message, call, finding, view) {
  const ranges = [];
  const add = (mark, part, pinned, wrap) => {
    if (!mark || mark.message !== message || mark.call !== call) return;
    const [start, end] = unitSpan(text, mark[part]);
    ranges.push({ start, end, wrap, pinned });
  };
  const link = (kind, id, target, title) => (content) => jumpLink({ class: kind, id, title }, target, content);
  const claim = (id, title) => {
    if (view.messages[finding.source?.message]) return link("claim", id, () => showSource(finding), `${title}. Go to its source`);
    return (content) => h("mark", { class: "claim", id, title, tabindex: -1 }, content);
  };

  add(finding.source_mark, "around", false, (content) => h("span", { class: "source-line" }, content));
  add(finding.claim, "span", true, claim("claim", "The claim"));
  add(finding.source_mark, "span", true, link("source", "source", () => showClaim(finding), "The source. Go to the claim"));
  for (const mark of finding.repeats) add(mark, "span", true, claim(`repeat-${mark.message}`, "Said again"));
  for (const other of view.findings.filter((other) => other !== finding)) {
    add(other.claim, "span", false, link("other", null, () => choose(other.id), `${other.rule}: ${other.summary}`));
  }
  return ranges;
}

function keyRanges(text, keys) {
  const ranges = [];
  for (const { key, pieces } of keys ? [keys.asked, ...keys.others] : []) {
    const bare = key.replace(/^#/, "");
    for (let at = text.indexOf(bare); bare && at >= 0 && ranges.length < MAX_KEY_MARKS; at = text.indexOf(bare, at + 1)) {
      if (/[a-z\d]/i.test((text[at - 1] ?? "") + (text[at + bare.length] ?? ""))) continue;
      let start = at + bare.length - key.length;
      for (const [piece, differs] of pieces) {
        const wrap = (content) => h("mark", { class: "differs" }, content);
        if (differs) ranges.push({ start, end: start + piece.length, wrap, pinned: true });
        start += piece.length;
      }
    }
  }
  return ranges;
}

function marked(text, from, to, ranges) {
  const first = ranges.findIndex((range) => range.start < to && range.end > from);
  if (first < 0 || from >= to) return text.slice(from, to);
  const [start, end] = [Math.max(ranges[first].start, from), Math.min(ranges[first].end, to)];
  const rest = ranges.slice(first + 1);
  return [marked(text, from, start, rest), ranges[first].wrap(marked(text, start, end, rest)), marked(text, end, to, rest)];
}

// How far the text near a place reaches: some lines, but only so many characters.
function reach(text, at, step) {
  let lines = 0;
  for (let moved = 0; moved < NEAR_CHARACTERS && at + step >= 0 && at + step <= text.length; moved++, at += step) {
    if (text[step > 0 ? at : at - 1] === "\n" && ++lines >= NEAR_LINES) break;
  }
  return /[\udc00-\udfff]/.test(text[at] ?? "") ? at + step : at;
}

function foldButton(label, content) {
  const unfold = ({ currentTarget }) => {
    const shown = h("span", { tabindex: -1 }, content());
    currentTarget.replaceWith(shown);
    shown.focus({ preventScroll: true });
  };
  return h("button", { class: "fold", type: "button", onclick: unfold }, label);
}

function foldedText(text, ranges) {
  const pinned = ranges.filter((range) => range.pinned).sort((a, b) => a.start - b.start);
  const windows = (pinned.length ? pinned : [{ start: 0, end: 0 }]).map((range) => [reach(text, range.start, -1), reach(text, range.end, 1)]);
  const parts = [];
  let shown = 0;
  let end = 0;
  for (const [from, to] of [...windows, [text.length, text.length]]) {
    if (from - end > SHORTEST_FOLD) {
      const start = end;
      const lines = text.slice(start, from).trim().split("\n").length;
      const label = `Show ${lines > 1 ? counted(lines, "more line") : counted(from - start, "more character")}`;
      parts.push(marked(text, shown, start, ranges), foldButton(label, () => marked(text, start, from, ranges)));
      shown = from;
    }
    end = Math.max(end, to);
  }
  return [parts, marked(text, shown, text.length, ranges)];
}

function messageItem(view, finding, index) {
  const message = view.messages[index];
  const draw = (text, call) =>
    foldedText(text, finding ? [...findingRanges(text, index, call, finding, view), ...keyRanges(text, finding.keys)] : []);
  const caveats = view.unchecked.filter((item) => item.message === index);
  return h(
    "div",
    { class: `message ${message.role}`, id: `message-${index}`, tabindex: -1 },
    h("div", { class: "speaker" }, `${index} `, h("b", {}, message.role), message.tool && h("div", {}, message.tool), message.failed && h("div", { class: "failure" }, "failed")),
    h(
      "div",
      {},
      h("div", { class: "text" }, draw(message.text, null)),
      message.calls.map((call, position) => h("div", { class: "text call" }, h("b", {}, call.name), "(", draw(call.text, position), ")")),
      message.gap && h("p", { class: "caveat" }, `The model saw more here than the log holds: ${message.gap}`),
      caveats.map((item) => h("p", { class: "caveat" }, `Could not check${item.text && ` "${item.text}"`}: ${item.reason}${item.rules.length ? ` (${item.rules.join(", ")})` : ""}`)),
    ),
  );
}

function transcript(view, finding, anchors) {
  const near = (index) => view.messages.length <= LONG_CONVERSATION || anchors.some((at) => Math.abs(at - index) <= NEAR_MESSAGES);
  const items = [];
  for (let index = 0; index < view.messages.length; ) {
    const far = [];
    while (index < view.messages.length && !near(index)) far.push(index++);
    if (far.length) items.push(foldButton(`Show ${counted(far.length, "message")}`, () => far.map((at) => messageItem(view, finding, at))));
    else items.push(messageItem(view, finding, index++));
  }
  const general = finding ? view.unchecked.filter((item) => item.message === null) : [];
  return h("section", { id: "transcript" }, general.map((item) => h("p", { class: "caveat" }, `Could not check: ${item.reason}`)), items);
}

const showClaim = (finding) => jumpTo("claim", `message-${finding.message}`);
const showSource = (finding) => jumpTo("source", `message-${finding.source?.message}`);

