// Builds elements. A transcript's text only ever becomes a text node.

// Control and format characters (direction overrides, zero-width), but not line breaks or the joiners of real scripts.
const HIDDEN_CHARACTER = /((?![\n\r\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}])/u;
const DOT = " \u00b7 ";

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const moment = (time) => new Date(time).toLocaleString(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

function visible(text) {
  return text.split(HIDDEN_CHARACTER).map((part, index) => {
    if (index % 2 === 0) return part;
    return h("span", { class: "hidden-character" }, "U+" + part.codePointAt(0).toString(16).toUpperCase().padStart(4, "0"));
  });
}

function fill(element, ...children) {
  const nodes = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) nodes.append(child);
    else if (child || child === 0) for (const part of visible(String(child))) nodes.append(part);
  }
  element.replaceChildren(nodes);
  return element;
}

const h = (tag, attributes, ...children) => built(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => built(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function built(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach(([key, item]) => element.style.setProperty(key, item));
    else if (value !== null && value !== undefined) element.setAttribute(name, value);
  }
  return fill(element, children);
}

// Redraws a part of the page without taking the keyboard's focus away from it.
function refill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, children);
  if (focused) element.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

function copyable(text) {
  const shown = h("pre", {}, text);
  async function copy({ currentTarget }) {
    getSelection().selectAllChildren(shown);
    // The clipboard is closed to pages that came over plain HTTP from another machine.
    const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
    currentTarget.textContent = copied ? "Copied" : "Selected: now copy it";
  }
  return h("div", { class: "copyable" }, shown, h("button", { type: "button", onclick: copy }, "Copy"));
}

// Browsers may refuse storage to a page opened from a file.
function remembered(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function jumpLink(attributes, jump, ...content) {
  return h("a", { ...attributes, href: location.hash, onclick: (event) => (event.preventDefault(), jump()) }, content);
}

function jumpTo(...ids) {
  const target = ids.map(byId).find(Boolean);
  target?.scrollIntoView({ block: "center" });
  target?.focus({ preventScroll: true });
}

// Python counts characters by code point, and JavaScript by UTF-16 unit.
function unitSpan(text, span) {
  if (!/[\ud800-\udbff]/.test(text)) return span;
  const characters = Array.from(text);
  return span.map((at) => characters.slice(0, at).join("").length);
}

function keyPieces(pieces) {
  return pieces.map(([text, differs]) => (differs ? h("mark", { class: "differs" }, text) : text));
}

