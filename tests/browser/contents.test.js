// What the page shows of state, windows, rollbacks and typed streams, on the real examples.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { EVENTS, EXAMPLES, SUBJECT, moveClock, open, playToTheEnd } from "./support.js";

const debug = (t, example, ...args) => open(t, `${EXAMPLES}/${example}`, [...args, "--seed", "1"]);
const rowsOf = async (region) =>
  (await region.locator("tbody tr").allInnerTexts()).map((row) => row.replace(/\s+/g, " "));

async function runUntilNextTuple({ press, page }) {
  const before = await page.locator("#turn").innerText();
  await press("Run until a tuple reaches");
  await page.locator("#turn").filter({ hasNotText: before }).waitFor();
}

function folder(t) {
  const path = mkdtempSync(`${tmpdir()}/teacup-browser-`);
  t.after(() => rmSync(path, { recursive: true, maxRetries: 3 }));
  return path;
}

test("a task's entries show, with what the last step has changed", async (t) => {
  const view = await debug(t, "stateful_count", "a", "b", "a");
  for (let word = 0; word < 3; ++word) await runUntilNextTuple(view);
  assert.deepEqual(await rowsOf(view.region(/^State of task/)), ['"a" 2 changed', '"b" 1']);
  await view.region(EVENTS).locator(".fresh").getByText('sets "a" to 2 in its state').waitFor();
  await view.region("Contents").scrollIntoViewIfNeeded();
  await view.shoot("state");
});

test("a large state comes in pages, from a task on a real thread", async (t) => {
  const words = Array.from({ length: 45 }, (_, n) => `word${n}`);
  const { page, press, region } = await open(t, `${EXAMPLES}/stateful_count`, words);
  await page.getByText("COMPLETE", { exact: true }).waitFor();
  const state = region(/^State of task/);
  const seen = new Set(await rowsOf(state));
  for (const number of [2, 3]) {
    await press("Next");
    await state.getByText(`Page ${number}`).waitFor();
    for (const row of await rowsOf(state)) seen.add(row);
  }
  assert.deepEqual(seen, new Set(words.map((word) => `"${word}" 1`)));
  await page.getByRole("button", { name: "Next", disabled: true }).waitFor();
});

test("secrets stay hidden, and markup in a state is plain text", async (t) => {
  const view = await open(t, SUBJECT, ["keeper", "secrets", "--seed", "1"]);
  await playToTheEnd(view);
  assert.deepEqual(await rowsOf(view.region(/^State of task/)), [
    '"api_key" "[hidden]"',
    '"login" "it is [hidden]"',
    '"<b>key</b>" "<img src=x>"',
  ]);
  await view.region(EVENTS).getByText('sets "api_key" to "[hidden]"').waitFor();
  assert.doesNotMatch(await view.page.locator("main").textContent(), /hunter2/);
  assert.equal(await view.page.locator("main img").count(), 0);
});

test("open windows show with their bounds and what they wait for, and each firing is an event", async (t) => {
  const view = await debug(t, "windows");
  const { region, shoot } = view;
  for (let reading = 0; reading < 3; ++reading) await runUntilNextTuple(view);
  const rows = await rowsOf(region(/^Open windows/));
  const awaited = /"readings" \(task \d\) to report a time that is past its end by more than the lag of 3000 ms$/;
  assert.deepEqual(
    rows.map((row) => row.replace(awaited, "…")),
    ["– -5 s 5 s 2 tuples …", "– 0 s 10 s 3 tuples …", "– 5 s 15 s 1 tuple …"],
  );
  await region(/^Event time/)
    .getByText("the watermark waits for it")
    .waitFor();
  await region("Contents").scrollIntoViewIfNeeded();
  await shoot("debugger");
  await playToTheEnd(view);
  await region(EVENTS).getByText("fires the window from -5000 to 5000, with 2 tuples: [1000, 1] [4000, 2]").waitFor();
  assert.equal(await region(EVENTS).getByText("fires the window").count(), 4);
  await region(/^Open windows/)
    .getByText("None.")
    .waitFor();
});

test("a late tuple is marked, and the runtime's tuples are hidden unless asked for", async (t) => {
  const view = await open(t, SUBJECT, ["windows", "--seed", "1"]);
  const { page, region } = view;
  await moveClock(view, 3);
  await region(EVENTS).getByText('finds that [3000] from "readings" is late').click();
  await region("Tuple tree").getByText("late", { exact: true }).waitFor();
  assert.doesNotMatch(await region(EVENTS).innerText(), /\$watermark/);
  await page.getByLabel("System tuples").check();
  await region(EVENTS).getByText('a marker on stream "$watermark"').first().waitFor();
});

test("a killed worker shows as a rollback, and its replayed work is counted apart", async (t) => {
  const view = await debug(t, "exactly_once", folder(t), "30");
  const { page, press, region, row, shoot } = view;
  for (let order = 0; order < 5; ++order) await runUntilNextTuple(view);
  const { Emitted: emittedBefore } = await row("orders");
  await page.getByRole("button", { name: /^Kill worker/ }).click();
  await press("Kill", page.getByRole("dialog"));
  await playToTheEnd(view);
  await region("Rollbacks").getByText("has started anew, so all go back to the beginning").waitFor();
  const { Emitted, Replayed } = await row("orders");
  assert.deepEqual([Emitted, Replayed], ["30", emittedBefore]);

  await page.getByLabel("Filter events").fill('emits [1000, "tea"');
  await region(EVENTS).getByText('emits [1000, "tea", 20]').click();
  await region("Tuple tree").getByText("The trail ends here.").waitFor();
  await shoot("rollback");
});

test("a job that goes back for ever is a finding, and so is its failing bolt", async (t) => {
  const view = await open(t, SUBJECT, ["keeper", "bad", "--seed", "1", "-c", "teacup.guarantee=exactly-once"]);
  await moveClock(view, 5);
  await view
    .region("Findings")
    .getByText(/goes back again and again.*"keep" has failed a tuple/)
    .waitFor();
  await view.region("Findings").getByText("fails 100% of the tuples").waitFor();
  await view.page.getByText("ACTIVE, IN TROUBLE").waitFor();
  await view.shoot("trouble");
});

test("a typed stream shows its stages, and counts elements", async (t) => {
  const { page, child, node, region, shoot } = await open(t, `${EXAMPLES}/wordcount`, ["-", "--streams"]);
  child.stdin.end("tea tea cup\n".repeat(1000));
  await page.getByText("COMPLETE", { exact: true }).waitFor();
  assert.deepEqual(await rowsOf(region(/^State of task/)).then((rows) => rows.sort()), ['"cup" 1000', '"tea" 2000']);
  await region("Hottest keys").getByText("do not show which keys are hot").waitFor();
  assert.match(await node("stages-1").textContent(), /read → flatMap → mapToPair3K elements/);
  await node("stages-1").click();
  await region("Stages").waitFor();
  assert.deepEqual((await rowsOf(region("Stages"))).slice(1), ["flatMap 3,000", "mapToPair 3,000"]);
  await page.getByRole("banner").scrollIntoViewIfNeeded();
  await shoot("stages");
});
