// The claim's key, its look-alikes with their distances, and the value that was copied, if one was.

function diagram(finding) {
  const { asked, others, more, was_asked_for: wasAskedFor } = finding.keys;
  const copied = others[0].used;
  const heading = wasAskedFor ? "Asked for" : "The claim's key";
  const cell = (row, column, tag, kind, ...children) => h(tag, { class: kind, style: { "--place": `${row} / ${column}` } }, children);
  const distance = (other) => (other.distance === null ? "other record" : counted(other.distance, "edit"));

  const rows = others.map((other, index) => {
    const kind = other.used ? " used" : "";
    return [
      cell(index + 2, 2, "div", `edge${kind}${index ? " branch" : ""}`, h("span", {}, distance(other))),
      cell(index + 2, 3, "code", `node${kind}`, keyPieces(other.pieces)),
      other.used && cell(2, 4, "div", "edge used", h("span", {}, "copied")),
      other.used && cell(2, 5, "code", "node value", finding.text),
    ];
  });
  const words = others.map((other) => `${other.key} (${distance(other)}${other.used ? `, gave ${finding.text}` : ""})`);
  return h(
    "figure",
    { class: copied ? "diagram" : "diagram no-value", role: "img", "aria-label": `${heading}: ${asked.key}. In the context: ${words.join(", ")}.` },
    cell(1, 1, "h3", null, heading),
    cell(2, 1, "code", "node asked", keyPieces(asked.pieces)),
    cell(1, 3, "h3", "context", "In the context"),
    copied && cell(1, 5, "h3", "reply", "In the reply"),
    rows,
    more > 0 && cell(others.length + 2, 3, "span", "faint", `and ${number(more)} more`),
  );
}
