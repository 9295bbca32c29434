// The page on a simulation.
import assert from "node:assert/strict";
import { test } from "node:test";
import { EVENTS, SUBJECT, isInView, moveClock, open, playToTheEnd, start, visit } from "./support.js";

const simulate = (t, scenario, options) => open(t, SUBJECT, [...scenario, "--seed", "1"], options);

test("each step names its task and what it did, and marks its events", async (t) => {
  const { page, press, region } = await simulate(t, ["gallery", "ForgottenAck"]);
  const first = Number((await page.locator("#turn").innerText()).match(/\d+/)?.[0] ?? 0);
  let marked = 0;
  for (let step = first + 1; step <= first + 15; ++step) {
    await press("Step");
    const turn = await page.getByText(`Step ${step}: `).innerText();
    const [task] = turn.match(/\(task \d\)(?= \w+)/);
    for (const line of await region(EVENTS).locator(".fresh").allInnerTexts()) {
      assert.ok(line.includes(task), `${line} in ${turn}`);
      ++marked;
    }
  }
  assert.ok(marked > 4);
  assert.equal(marked, await region(EVENTS).locator("li").count());
});

test("a simulation is run to a forgotten ack", async (t) => {
  const view = await simulate(t, ["gallery", "ForgottenAck"], { colorScheme: "dark" });
  const { page, press, region, said, shoot } = view;
  for (const word of ["over", "the"]) {
    await press("Run until a tuple reaches");
    await region(EVENTS).getByText(`executes ["${word}"]`).waitFor();
    await said("A tuple has reached filter.");
  }
  await region(EVENTS).getByText('executes ["the"]').click();
  await region("Tuple tree").getByText("not acked").waitFor();
  assert.match(await region("Tuple tree").locator("[aria-current]").innerText(), /\["the"\] from in/);
  assert.equal(await region(EVENTS).locator("[aria-current]").count(), 2);
  await region("Simulation").scrollIntoViewIfNeeded();
  await shoot("forgotten-ack");
  await moveClock(view, 26.7444);
  await page.getByText("at 26.744 s").waitFor();
  await press("Run until a tuple reaches");
  await said("The topology is complete. No further tuple has reached filter.");
  await region("Failed trees").getByText("gets the timeout of message 1").waitFor();
});

test("a bolt that is still executing is not said to have forgotten its ack", async (t) => {
  const view = await simulate(t, ["worked"]);
  await view.page.getByLabel("Component to run until").selectOption("store");
  await view.press("Run until a tuple reaches");
  await view.page.getByText("at 0.06 s").waitFor();
  await view
    .region("Pending trees")
    .getByText(/"store" \(task \d\) is still executing \["tea"\]/)
    .waitFor();
  await view.region("Timers").getByText("has 1 timer pending, due in 90 ms").waitFor();
});

test("a replay file opens paused, and plays over idle time to its end", async (t) => {
  const view = await open(t, SUBJECT, ["gallery", "DoubleCountOnReplay", "--replay", "tests/data/replay-v1.json"]);
  await view.region(EVENTS).getByText("None.").waitFor();
  await playToTheEnd(view);
  await view.region(EVENTS).getByText("is dropped on its way").waitFor();
  await view.page.getByText("at 30 s").waitFor();
});

test("a quick pause and play does not double the speed", async (t) => {
  const { page, press } = await simulate(t, ["worked"], { before: (one) => one.clock.install() });
  await page.getByLabel("Speed").selectOption("1");
  await page.clock.pauseAt(Date.now() + 60_000);
  let steps = 0;
  page.on("request", (request) => (steps += request.url().includes("/step?")));
  const stepped = async (milliseconds) => {
    const shown = await page.locator("#turn").innerText();
    await page.clock.runFor(milliseconds);
    await page.locator("#turn").filter({ hasNotText: shown }).waitFor();
  };
  await press("Play");
  await stepped(1);
  await press("Pause");
  await press("Play");
  await stepped(1);
  await stepped(1000);
  await stepped(1000);
  assert.equal(steps, 4);
});

test("a move of the clock that cannot end says why, and can be cancelled", async (t) => {
  const { page, press, said } = await simulate(t, ["talker", "never"]);
  await press("Move the clock by seconds");
  await said("The clock waits until no task can run");
  await press("Pause");
  await page.getByRole("button", { name: "Step", disabled: false }).waitFor();
  await page.getByText("at 0 s").waitFor();
});

test("events are paged and filtered, and no list or tree is cut in silence", async (t) => {
  const view = await simulate(t, ["fan-out"]);
  const { page, press, region } = view;
  await playToTheEnd(view);
  assert.equal(await region("Failed trees").locator("li").count(), 20);
  await press("Show more than 20 trees");
  await region("Failed trees").locator("li").nth(28).waitFor();

  await page.getByLabel("Filter events").fill('"fan" (task 2) emits');
  await region(EVENTS).locator("li").first().getByText("emits [399]").waitFor();
  await press("Older");
  await region(EVENTS).locator("li").first().getByText("emits [339]").click();
  await press("Show more than 300 tuples");
  await region("Tuple tree").locator("[aria-current]").getByText("[339]").waitFor();
  assert.equal(await region("Tuple tree").locator("li").count(), 401);
  await press("Newer");
  await region(EVENTS).getByText("emits [399]").waitFor();
});

test("an unanchored tuple shows its way back to the spout", async (t) => {
  const view = await simulate(t, ["gallery", "LostAnchor"]);
  await playToTheEnd(view);
  await view
    .region(EVENTS)
    .getByText(/"store".* emits \[3\]/)
    .click();
  await view.region("Tuple tree").getByText("no anchor").waitFor();
  const lines = await view.region("Tuple tree").locator("li > div:first-child").allInnerTexts();
  assert.deepEqual(
    lines.map((line) => line.trim()),
    ["[3] from in", "[3] from parse no anchor", "[3] from store"],
  );
  await view.region("Simulation").scrollIntoViewIfNeeded();
  await view.shoot("unanchored");
});

test("a window's tuple leads to each of its anchors", async (t) => {
  const view = await simulate(t, ["windows"]);
  await moveClock(view, 2);
  await view.page.getByLabel("Filter events").fill('emits ["size 2"]');
  await view.region(EVENTS).getByText('emits ["size 2"]').click();
  await view.region("Tuple tree").getByText("[1000]").waitFor();
  await view.region("Tuple tree").getByRole("button", { name: "also anchored" }).click();
  await view.region("Tuple tree").getByText("[2000]").waitFor();
});

test("seeded delays, duplicates and crashes are events", async (t) => {
  const view = await visit(t, (await start(t, SUBJECT, ["faulty"])).url);
  await playToTheEnd(view);
  for (const text of [
    'is delayed on its way to bolt "relay"',
    'is duplicated on its way to bolt "store"',
    /^2 s +bolt "store".* dies/,
  ])
    await view.region(EVENTS).getByText(text).waitFor();
  await view.region("Failed trees").getByText("gets the timeout of message 0").click();
  await view.region("Tuple tree").getByText("lost").first().waitFor();
  await view.region("Simulation").scrollIntoViewIfNeeded();
  await view.shoot("faults");
});

test("a tree that has timed out shows where each tuple was at that moment", async (t) => {
  const view = await simulate(t, ["gallery", "FlushRacesTick", "-c", "topology.message.timeout.secs=1"]);
  await moveClock(view, 5);
  await view.region("Failed trees").getByText("gets the timeout of message 2").click();
  await view.region("Tuple tree").getByText("queued at the timeout").waitFor();
  await view.shoot("timeout");
});

test("failures that are forgotten are said to be", async (t) => {
  const view = await simulate(t, [
    "gallery",
    "FlushRacesTick",
    "-c",
    "topology.message.timeout.secs=1",
    "-c",
    "teacup.explain.limit=100",
  ]);
  await moveClock(view, 120);
  await view
    .region("Failed trees")
    .getByText(/\d earlier ones are forgotten/)
    .waitFor();
});

test("a run to a tuple that never comes stops, and long times are readable", async (t) => {
  const view = await simulate(t, ["keeper", "none"]);
  await view.press("Run until a tuple reaches");
  await view.said("No tuple has been emitted for 60 s. Only checkpoints, watermarks and timers go on.");
  await moveClock(view, 3600);
  await view.page.getByText(/The clock is at 1 h 1 min/).waitFor();
});

test("stepping keeps the focus, and nothing moves the button or hides the chosen tuple", async (t) => {
  const view = await simulate(t, ["fan-out"]);
  const { page, region } = view;
  const step = page.getByRole("button", { name: "Step", exact: true });
  await step.focus();
  const place = await step.boundingBox();
  for (let presses = 0; presses < 3; ++presses) {
    const before = await page.locator("#turn").innerText();
    await page.keyboard.press("Enter");
    await page.locator("#turn").filter({ hasNotText: before }).waitFor();
  }
  await playToTheEnd(view);
  await region("Findings").waitFor();
  assert.deepEqual(await step.boundingBox(), place);

  await page.getByLabel("Filter events").fill("emits [250]");
  await region(EVENTS).getByText("emits [250]").click();
  const chosen = region("Tuple tree").locator("[aria-current]");
  await chosen.waitFor();
  assert.ok(await isInView(chosen));
  assert.ok(await isInView(step));
});
