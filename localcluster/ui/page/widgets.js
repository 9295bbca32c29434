import { byId, h, render } from "./dom.js";
import { act } from "./state.js";

/** @import {Child, View} from "./dom.js" */

/** A longer time is shown in minutes, hours and days. */
const LONGEST_IN_SECONDS = 120_000;

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
/** @type {(number: number) => string} */
export const amount = (number) => compact.format(number);
/** @type {(part: number) => string} */
export const percent = (part) => `${Math.round(part * 100)}%`;

/** @type {(milliseconds: number) => string} */
export function duration(milliseconds) {
  if (milliseconds === 0) return "–";
  if (milliseconds < 0.001) return `${amount(milliseconds * 1e6)} ns`;
  if (milliseconds < 1) return `${amount(milliseconds * 1e3)} µs`;
  if (milliseconds < 1000) return `${amount(milliseconds)} ms`;
  if (milliseconds < LONGEST_IN_SECONDS) return `${amount(milliseconds / 1000)} s`;
  return inUnits(Math.floor(milliseconds / 1000) * 1000)
    .slice(0, 2)
    .join(" ");
}

/** Leaves out the units that have none. @type {(milliseconds: number) => string[]} */
function inUnits(milliseconds) {
  const parts = [];
  let rest = Math.round(milliseconds);
  for (const [name, length] of Object.entries({ d: 86_400_000, h: 3_600_000, min: 60_000 })) {
    if (rest >= length) parts.push(`${Math.floor(rest / length)} ${name}`);
    rest %= length;
  }
  return rest > 0 ? [...parts, `${rest / 1000} s`] : parts;
}

/** To the millisecond. @type {(milliseconds: number) => string} */
export const clockTime = (milliseconds) =>
  milliseconds < LONGEST_IN_SECONDS ? `${Math.round(milliseconds) / 1000} s` : inUnits(milliseconds).join(" ");

/** A time since 1973 is taken for a date. @type {(milliseconds: number | null) => string} */
export function eventTime(milliseconds) {
  if (milliseconds === null) return "–";
  const date = new Date(milliseconds);
  return milliseconds > 1e11 && !Number.isNaN(date.getTime()) ? date.toISOString() : clockTime(milliseconds);
}

/** @type {(text: string) => View} */
export const remark = (text) => h("p", { class: "soft" }, text);
/** @type {(label: string, action: () => unknown, attributes?: View["attributes"]) => View} */
export const button = (label, action, attributes = {}) =>
  h("button", { type: "button", onclick: act(action), ...attributes }, label);
/** @type {(text: string, tone?: string) => View} */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);
/** @type {(text: string) => View} */
export const code = (text) => h("code", {}, text);

/**
 * A button that is off for now keeps the keyboard's focus, which a disabled one would lose.
 * @type {(label: string, action: () => unknown, isOff: boolean) => View}
 */
export const steadyButton = (label, action, isOff) =>
  h("button", { type: "button", onclick: isOff ? undefined : act(action), "aria-disabled": isOff }, label);

/** @type {(title: string, ...content: (Child | Child[])[]) => View} */
export const part = (title, ...content) => h("section", { "aria-label": title }, h("h3", {}, title), ...content);

/** @type {(topology: import("./api.js").Named, isInTrouble?: boolean) => View} */
export function statusOf({ status, complete }, isInTrouble = false) {
  if (status === "FAILED") return badge(status, "bad");
  if (status !== "ACTIVE") return badge(status, "warn");
  if (complete) return badge("COMPLETE");
  return isInTrouble ? badge("ACTIVE, IN TROUBLE", "bad") : badge(status);
}

/** @type {(headings: string[], rows: (Child | Child[])[][], className?: string) => View} */
export function table(headings, rows, className = "") {
  if (rows.length === 0) return remark("None.");
  const head = h(
    "tr",
    {},
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      row.map((cell) => h("td", {}, cell)),
    ),
  );
  return h("div", { class: "wide" }, h("table", { class: className }, h("thead", {}, head), h("tbody", {}, body)));
}

/**
 * Asks before something that cannot be undone, or that needs numbers.
 * @type {(title: string, fields: View[], verb: string, action: () => unknown) => void}
 */
export function ask(title, fields, verb, action) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
  const buttons = h(
    "div",
    { class: "row" },
    h("span", { class: "grow" }),
    button("Cancel", () => dialog.close()),
    h("button", {}, verb),
  );
  dialog.replaceChildren();
  render(dialog, [h("form", { method: "dialog", onsubmit: act(action) }, h("h2", {}, title), fields, buttons)]);
  dialog.showModal();
}
