// The "correct" and "false alarm" buttons, who answered what, and the setting that would silence a finding.

const LABEL_NAMES = { correct: "correct", false_alarm: "false alarm" };

let typedName = remembered((storage) => storage.getItem("groundtrace-name")) ?? "";
const reviewer = () => state.summary?.signed_in_as || typedName;

function ignoreOffer(finding) {
  const reach = h("p", { class: "reach" });
  source.reach(finding.id).then(
    ({ findings, correct }) => {
      const marked = correct === undefined ? "" : `, of which ${correct ? number(correct) : "none"} ${correct > 1 ? "are" : "is"} marked correct`;
      fill(reach, `It matches ${counted(findings, "finding")} here${marked}.`).classList.toggle("caveat", correct > 0);
    },
    (error) => fill(reach, `Could not count what it matches: ${error.message}`),
  );
  return h(
    "div",
    { class: "ignore" },
    h("p", { class: "faint" }, "To silence findings like this one, add this to groundtrace.toml", source.live && " and restart the server", ":"),
    copyable(finding.ignore),
    reach,
  );
}

function labelButtons(finding) {
  if (!source.live) return h("details", {}, h("summary", { class: "faint" }, "A false alarm?"), ignoreOffer(finding));
  const box = h("div", { class: "labels" });
  const answered = h("div", { class: "answers" });
  const mine = () => finding.answers.find((answer) => answer.labeller === reviewer())?.label;

  async function toggle(label) {
    try {
      await source.label(finding.id, mine() === label ? null : label, reviewer());
      const { findings } = await source.conversation("findings", finding.id);
      finding.answers = findings.find(({ id }) => id === finding.id).answers;
      draw();
      refresh();
    } catch (error) {
      draw(`Not saved: ${error.message}`);
    }
  }

  function rename({ target }) {
    typedName = target.value.trim();
    remembered((storage) => storage.setItem("groundtrace-name", typedName));
    draw();
  }

  const button = (label, text, key) =>
    h("button", { type: "button", id: `label-${label}`, value: label, onclick: () => toggle(label) }, text, " ", h("kbd", {}, key));
  const buttons = [button("correct", "Correct", "y"), button("false_alarm", "False alarm", "n")];

  function draw(problem) {
    for (const each of buttons) each.setAttribute("aria-pressed", each.value === mine());
    const answer = ({ labeller, label }) =>
      h("li", {}, h("b", {}, labeller || "No name"), labeller === reviewer() && " (you)", `: ${LABEL_NAMES[label]}`);
    fill(
      answered,
      problem && h("p", { class: "failure", role: "alert" }, problem),
      finding.answers.length > 0 && h("ol", { "aria-label": "Answers" }, finding.answers.map(answer)),
      finding.answers.some(({ label }) => label === "false_alarm") && ignoreOffer(finding),
    );
  }

  draw();
  const name = !state.summary?.signed_in_as && h("input", { placeholder: "Your name", "aria-label": "Your name", size: 12, maxlength: 100, value: typedName, oninput: rename });
  return fill(box, h("span", { class: "faint" }, "This finding is"), buttons, name, answered);
}
