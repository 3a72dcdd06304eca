// The "correct" and "false alarm" buttons, and the setting that would silence a finding.

const LABEL_NAMES = { correct: "correct", false_alarm: "false alarm" };

function ignoreOffer(finding) {
  const setting = h("pre", {}, finding.ignore);
  async function copy({ currentTarget }) {
    getSelection().selectAllChildren(setting);
    // The clipboard is closed to pages that came over plain HTTP from another machine.
    const copied = await navigator.clipboard?.writeText(finding.ignore).then(() => true, () => false);
    currentTarget.textContent = copied ? "Copied" : "Selected: now copy it";
  }
  return h(
    "div",
    { class: "ignore" },
    h("p", { class: "faint" }, "To silence findings like this one, add this to groundtrace.toml", source.live && " and restart the server", ":"),
    setting,
    h("button", { type: "button", onclick: copy }, "Copy"),
  );
}

function labelButtons(finding) {
  if (!source.live) return h("details", {}, h("summary", { class: "faint" }, "A false alarm?"), ignoreOffer(finding));
  const box = h("div", { class: "labels" });

  async function toggle(label) {
    try {
      finding.label = (await source.label(finding.id, finding.label === label ? null : label)).label;
      draw();
      refresh();
    } catch (error) {
      draw(`Not saved: ${error.message}`);
    }
  }

  function draw(problem) {
    const button = (label, text, key) =>
      h("button", { type: "button", id: `label-${label}`, "data-key": label, "aria-pressed": finding.label === label, onclick: () => toggle(label) }, text, " ", h("kbd", {}, key));
    refill(
      box,
      h("span", { class: "faint" }, "This finding is"),
      button("correct", "Correct", "y"),
      button("false_alarm", "False alarm", "n"),
      problem && h("span", { class: "failure", role: "alert" }, problem),
      finding.label === "false_alarm" && ignoreOffer(finding),
    );
  }

  draw();
  return box;
}

