// The flagged rate over time, a line for each value of a dimension, with changes of version marked.

const CHART = { height: 380, left: 48, right: 16, top: 44, bottom: 28 };
const LINE_COLOURS = 6;
const TICK_PIXELS = 130;
const MARK_LETTER_PIXELS = 6.5;

const percent = (share) => `${(share * 100).toLocaleString("en", { maximumFractionDigits: share < 0.001 ? 3 : 1 })}%`;
const rateWords = ({ rate, low, high }) => `${percent(rate)} (${percent(low)}\u2013${percent(high)})`;
const colourOf = (index) => ({ "--series": `var(--series-${index % LINE_COLOURS})` });

function lineName(trend, { value }) {
  if (!state.by) return "all conversations";
  return value === null ? counted(trend.others, "other") : valueName(state.by, value);
}

function findingsOf(line, more = {}) {
  const own = state.by && line.value !== null ? { [state.by]: line.value } : {};
  return addressOf({ view: "findings", by: null, filters: withChanges(state.filters, { ...own, ...more }) });
}

// A line is broken where there was no traffic, for the rate there is not known.
function unbrokenRuns(points, step) {
  const runs = [];
  for (const [index, point] of points.entries()) {
    if (point.time - points[index - 1]?.time === step) runs.at(-1).push(point);
    else runs.push([point]);
  }
  return runs;
}

function chartLine(trend, line, index, x, y) {
  const middle = (point) => x(point.time + trend.step / 2);
  const through = (run, part) => run.map((point) => `${middle(point)},${y(point[part])}`).join(" ");
  const dot = (point) => {
    const [since, until] = [point.time, point.time + trend.step].map((time) => new Date(time * 1000).toISOString());
    const words = `${lineName(trend, line)}, from ${moment(since)}: ${number(point.flagged)} of ${number(point.conversations)} flagged, ${rateWords(point)}`;
    return svg("a", { href: findingsOf(line, { period: null, since, until }), tabindex: -1 }, svg("title", {}, words), svg("circle", { cx: middle(point), cy: y(point.rate), r: 3 }));
  };
  const run = (points) => [
    svg("polygon", { class: points.length === 1 ? "lone" : null, points: `${through(points, "high")} ${through(points.toReversed(), "low")}` }),
    svg("polyline", { points: through(points, "rate") }),
  ];
  return svg("g", { class: "series", style: colourOf(index) }, unbrokenRuns(line.points, trend.step).map(run), line.points.map(dot));
}

function changeMarks(changes, x, width) {
  const rowEnds = [0, 0];
  return changes.map(({ started, agent, environment, version, previous }) => {
    const words = [agent, version].filter(Boolean).join(" ");
    const size = words.length * MARK_LETTER_PIXELS + 8;
    const from = Math.min(x(started), width - size);
    // With no room for its words, a mark keeps its line and its tooltip.
    const row = rowEnds.findIndex((end) => end <= from);
    if (row >= 0) rowEnds[row] = from + size;
    const top = 4 + Math.max(row, 0) * 16;
    return svg(
      "g",
      { class: "change" },
      svg("title", {}, `${[agent, environment].filter(Boolean).join(", ") || "Version"}: ${previous} to ${version}, ${moment(started * 1000)}`),
      svg("line", { x1: x(started), x2: x(started), y1: top, y2: CHART.height - CHART.bottom }),
      row >= 0 && svg("text", { x: from + 4, y: top + 11 }, words),
    );
  });
}

function timeTicks({ start, end, step }, width, x) {
  const every = step * Math.max(1, Math.ceil((end - start) / step / (width / TICK_PIXELS)));
  const style = { ...(end - start > 86400 && { month: "short", day: "numeric" }), ...(step < 86400 && { hour: "numeric", minute: "2-digit" }) };
  const times = Array.from({ length: Math.ceil((end - start) / every) }, (_, index) => start + index * every);
  const tick = (time) => [
    svg("line", { class: "grid", x1: x(time), x2: x(time), y1: CHART.height - CHART.bottom, y2: CHART.height - CHART.bottom + 5 }),
    svg("text", { x: x(time), y: CHART.height - 8, "text-anchor": "middle" }, new Date(time * 1000).toLocaleString(undefined, style)),
  ];
  return times.filter((time) => x(time) < width - CHART.left).map(tick);
}

function chart(trend, width) {
  const highest = Math.max(...trend.lines.flatMap((line) => line.points.map((point) => point.rate)));
  const gap = [0.0025, 0.005, 0.01, 0.02, 0.05, 0.1].find((gap) => gap * 5 >= highest * 1.15) ?? 0.2;
  const x = (time) => CHART.left + ((time - trend.start) / (trend.end - trend.start)) * (width - CHART.left - CHART.right);
  const y = (rate) => CHART.top + (1 - Math.min(rate / (gap * 5), 1)) * (CHART.height - CHART.top - CHART.bottom);
  const level = (rate) => [
    svg("line", { class: "grid", x1: CHART.left, x2: width - CHART.right, y1: y(rate), y2: y(rate) }),
    svg("text", { x: CHART.left - 8, y: y(rate) + 4, "text-anchor": "end" }, `${+(rate * 100).toFixed(2)}%`),
  ];
  return svg(
    "svg",
    { width, height: CHART.height, role: "img", "aria-label": "The flagged rate over time. The table below has each line's totals." },
    [0, 1, 2, 3, 4, 5].map((index) => level(index * gap)),
    timeTicks(trend, width, x),
    changeMarks(trend.changes, x, width),
    trend.lines.map((line, index) => chartLine(trend, line, index, x, y)),
  );
}

function trendTable(trend) {
  const cells = (tag, ...texts) => texts.map((text) => h(tag, {}, text));
  const row = (line, index) => {
    const name = h("a", { class: "swatch", style: colourOf(index), href: findingsOf(line), "data-key": `line:${line.value}` }, lineName(trend, line));
    return h("tr", {}, cells("td", name, number(line.conversations), number(line.flagged), rateWords(line), number(line.unchecked)));
  };
  const heading = cells("th", facetName(state.by ?? ""), "conversations", "flagged", "rate (95% interval)", "unchecked");
  return h("div", { class: "table" }, h("table", {}, h("thead", {}, h("tr", {}, heading)), h("tbody", {}, trend.lines.map(row))));
}

function stepWords(seconds) {
  const [size, unit] = [[86400, "day"], [3600, "hour"], [60, "minute"]].find(([size]) => seconds >= size);
  return counted(seconds / size, unit);
}

function drawTrend({ trend, counts }) {
  const choice = (by) =>
    h("button", { type: "button", "data-key": `by:${by}`, "aria-pressed": by === state.by, onclick: () => go({ by }) }, by ? facetName(by) : "nothing");
  const choices = [null, ...Object.keys(counts).filter(isDimension), "model"].map(choice);
  refill(
    byId("trend"),
    h("div", { class: "heading" }, h("h2", {}, "Flagged conversations"), h("span", { class: "faint" }, "Split by"), choices),
    chart(trend, byId("trend").clientWidth - 2 * parseFloat(getComputedStyle(byId("trend")).paddingLeft)),
    h("p", { class: "faint" }, `A point is ${stepWords(trend.step)}; click it for its findings. Shading is the 95% interval, and a dashed line a change of version.`),
    trendTable(trend),
  );
}
