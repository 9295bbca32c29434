// What the tasks of one component hold: their state, open windows, timers and event time.
import { get } from "./api.js";
import { h, valueOf } from "./dom.js";
import { act, state } from "./state.js";
import { badge, code, eventTime, part, remark, steadyButton, table } from "./widgets.js";

/** @import {Cell, Component, Table} from "./api.js" */
/** @import {Child, View} from "./dom.js" */

const TASKS_SHOWN = 4;

/** @type {(cell: Cell) => Child} */
function cellView(cell) {
  if (cell.time !== undefined) return h("span", { title: `${cell.time} ms` }, eventTime(cell.time));
  return cell.code === undefined ? cell.text : code(cell.code);
}

/** @type {(task: number, contents: Table) => View} */
function tableView(task, { title, columns, rows, hasMore }) {
  const page = state.tablePages[task]?.[title] ?? 0;
  /** @type {(number: number) => () => void} */
  const turnTo = (number) => () => {
    state.tablePages[task] = { ...state.tablePages[task], [title]: number };
  };
  const cells = rows.map((row) => {
    const views = row.cells.map((cell) => [cellView(cell)]);
    if (row.changed) views.at(-1)?.push(" ", badge("changed"));
    return views;
  });
  const pager = h(
    "div",
    { class: "row" },
    steadyButton("Previous", turnTo(page - 1), page === 0),
    h("span", { class: "soft" }, `Page ${page + 1}`),
    steadyButton("Next", turnTo(page + 1), !hasMore),
  );
  return part(`${title} of task ${task}`, table(columns, cells, "words"), (page > 0 || hasMore) && pager);
}

/** @type {(id: string, task: number) => Promise<View>} */
async function taskView(id, task) {
  try {
    /** @type {Table[]} */
    const tables = await get("contents", { id, task, ...state.tablePages[task] });
    if (tables.length === 0) return part(`Task ${task}`, remark("The task has not started."));
    return h(
      "div",
      {},
      tables.toReversed().map((contents) => tableView(task, contents)),
    );
  } catch (error) {
    return part(`Task ${task}`, remark(error instanceof Error ? error.message : String(error)));
  }
}

/** @type {(taskIds: number[]) => View} */
function taskChooser(taskIds) {
  const options = [];
  for (let first = 0; first < taskIds.length; first += TASKS_SHOWN) {
    const last = Math.min(first + TASKS_SHOWN, taskIds.length) - 1;
    options.push(
      h("option", { value: first, selected: first === state.firstTask }, `Tasks ${taskIds[first]} to ${taskIds[last]}`),
    );
  }
  const choose = () => {
    state.firstTask = Number(valueOf("tasks"));
  };
  return h("select", { id: "tasks", "aria-label": "Tasks to show", onchange: act(choose) }, options);
}

/** @type {(id: string, component: Component) => Promise<View>} */
export async function contentsView(id, { id: name, taskIds }) {
  if (state.firstTask >= taskIds.length) state.firstTask = 0;
  const shown = taskIds.slice(state.firstTask, state.firstTask + TASKS_SHOWN);
  return h(
    "section",
    { class: "card", "aria-label": "Contents" },
    h("div", { class: "row" }, h("h2", {}, `What ${name} holds`), taskIds.length > TASKS_SHOWN && taskChooser(taskIds)),
    h("div", { class: "columns broad" }, await Promise.all(shown.map((task) => taskView(id, task)))),
  );
}
