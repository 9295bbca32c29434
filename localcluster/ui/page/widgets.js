import { byId, h, render } from "./dom.js";
import { act } from "./state.js";

/** @import {Child, View} from "./dom.js" */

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
  return milliseconds < 1000 ? `${amount(milliseconds)} ms` : `${amount(milliseconds / 1000)} s`;
}

/** To the millisecond. @type {(milliseconds: number) => string} */
export const clockTime = (milliseconds) => `${Math.round(milliseconds) / 1000} s`;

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

/** @type {(topology: import("./api.js").Named) => View} */
export function statusOf({ status, complete }) {
  return badge(
    complete && status === "ACTIVE" ? "COMPLETE" : status,
    status === "FAILED" ? "bad" : status === "ACTIVE" ? "" : "warn",
  );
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
