// The page on real threads.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { EXAMPLES, SUBJECT, isInView, open, start, visit } from "./support.js";

test("a word count is watched as it runs, stays up when complete, and is killed", async (t) => {
  const { page, child, press, node, region, said, shoot } = await open(t, `${EXAMPLES}/wordcount`, ["-"]);
  child.stdin.write("tea tea cup\n".repeat(1000));
  await node("count").focus();
  await page.keyboard.press("Enter");
  await region("Hottest keys").getByText('["tea"]').waitFor();
  await page.locator(".edge text", { hasText: "fields [word]" }).waitFor();
  assert.equal(await node("__acker").count(), 0);
  await page.getByLabel("System components").check();
  await node("__acker").waitFor();

  child.stdin.end();
  await page.getByText("COMPLETE", { exact: true }).waitFor();
  await page.getByRole("link", { name: "Cluster" }).click();
  await region("Topologies").getByRole("link", { name: "word-count" }).waitFor();
  await shoot("cluster");
  await region("Topologies").getByRole("link", { name: "word-count" }).click();
  await press("Kill topology…");
  await press("Kill", page.getByRole("dialog"));
  await said("Killed word-count.");
  await region("Topologies").getByText("None.").waitFor();
  assert.equal(String((await once(child.stdout, "data"))[0]), "tea\t2000\ncup\t1000\n");
  child.kill("SIGINT");
  assert.deepEqual(await once(child, "exit"), [0, null]);
});

test("the slow bolt and the skewed task are marked, and the controls work", async (t) => {
  const { page, press, node, region, said, shoot } = await open(t, SUBJECT, ["slow"]);
  await node("store BOTTLENECK").waitFor();
  await region("Findings").getByText("store is the bottleneck: its busiest executor runs").waitFor();
  await region("Component").getByRole("heading", { name: "store" }).waitFor();
  await node("count SKEWED").click();
  await region("Hottest keys").getByText('["home"]').waitFor();
  assert.doesNotMatch(await region("Hottest keys").innerText(), /page-/);
  await region("Load by task").getByText("skewed").waitFor();
  assert.equal(await region("Load by task").getByText("skewed").count(), 1);
  await region(process.env.TEACUP_SCREENSHOTS ? /last 1\d seconds/ : /last \d+ seconds/).waitFor();
  await page.getByRole("banner").scrollIntoViewIfNeeded();
  await shoot("dashboard");

  await page.getByRole("button", { name: "Deactivate" }).dblclick({ delay: 200 });
  await said("Deactivated clickstream");
  await page.getByText("INACTIVE", { exact: true }).waitFor();
  await press("Rebalance…");
  await page.getByRole("dialog").getByLabel("Workers").fill("3");
  await shoot("rebalance");
  await page.keyboard.press("Enter");
  await press("Kill worker supervisor-1:6702");
  await press("Kill", page.getByRole("dialog"));
  await said("Killed worker supervisor-1:6702");
  await press("Activate");
  await page.getByText("ACTIVE", { exact: true }).waitFor();
});

test("markup in names, tuples and errors is plain text", async (t) => {
  const { page, region, shoot } = await open(t, SUBJECT, ["markup"]);
  await region("Sampled tuples").getByText('["<b>bold</b>"]').waitFor();
  await region("Errors").getByText("<script>window.injected = 1</script>").waitFor();
  await page.getByRole("heading", { name: '<img src=x onerror="window.injected=1">' }).waitFor();
  await region("Metrics").getByText("1 sample, mean 5; 0 up to 1; 1 up to 10").waitFor();
  await region("Metrics")
    .getByRole("row", { name: /^level \d 0.5$/ })
    .waitFor();
  await shoot("markup");
  assert.equal(await page.locator("h1").textContent(), "<i>t&amp;");
  assert.equal(await page.locator("main img, main script, main i").count(), 0);
  assert.equal(await page.evaluate(() => window.injected), undefined);
});

test("a hundred components stay readable and apart", async (t) => {
  const { page, node, shoot } = await open(t, SUBJECT, ["hundred"]);
  await node("stage-99").waitFor();
  await shoot("hundred");
  const boxes = await page.locator(".box").evaluateAll((all) => all.map((box) => box.getBoundingClientRect().toJSON()));
  assert.equal(boxes.length, 100);
  assert.ok(boxes[0].width > 120);
  const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  assert.ok(!boxes.some((a) => boxes.some((b) => overlap(a, b))));
});

test("a component among a hundred is found, and opens in view", async (t) => {
  const { page, node, region, shoot } = await open(t, SUBJECT, ["hundred"]);
  await node("stage-99").waitFor();
  assert.deepEqual((await region("Components").getByRole("link").allInnerTexts()).slice(1, 4), [
    "stage-1",
    "stage-2",
    "stage-3",
  ]);
  await page.getByLabel("Find a component").fill("E-97");
  await page.getByRole("search").getByRole("link", { name: "stage-97" }).waitFor();
  assert.equal(await region("Components").getByRole("link").count(), 1);
  await page.keyboard.press("Enter");
  const heading = region("Component").getByRole("heading", { name: "stage-97" });
  await heading.waitFor();
  await shoot("found");
  assert.ok(await isInView(heading));
});

test("several topologies share too few slots, and one is deployed and upgraded", async (t) => {
  const { child, url } = await start(t, SUBJECT, ["operated"]);
  const { page, node, region, press, said, shoot } = await visit(t, `${url}#cluster`);
  await region("Supervisors").getByRole("row", { name: "supervisor-1 3 3" }).waitFor();
  await region("Topologies").getByRole("row", { name: "shop ACTIVE 2 6 6" }).waitFor();
  await region("Topologies").getByRole("link", { name: "greedy" }).click();
  await page.locator(".problem").getByText(/slot/).waitFor();
  await shoot("too-few-slots");

  await page.getByRole("navigation").getByRole("link", { name: "shop" }).click();
  await node("old").waitFor();
  await press("Rebalance…");
  await page.getByRole("dialog").getByLabel("Workers").fill("5");
  await page.keyboard.press("Enter");
  await said("Rebalanced to 6 executors on 2 workers, not 5: there are no more slots.");

  child.stdin.write("deploy\n");
  await node("new").waitFor();
  assert.equal(await node("old").count(), 0);
  child.stdin.write("upgrade\n");
  await page.getByText("UPGRADING", { exact: true }).waitFor();
  await region("Workers").getByText("upgraded").waitFor();
  assert.equal(await region("Workers").getByText("upgraded").count(), 1);

  await press("Rebalance…");
  await page.keyboard.press("Enter");
  await said(/UPGRADING|upgrade/);
  await shoot("refused");
  assert.ok(await isInView(page.getByRole("status")));
  await page.getByRole("link", { name: "Cluster" }).click();
  await page.getByRole("status").waitFor({ state: "hidden" });
});

test("figures are marked stale while the program is paused, and another program takes its place", async (t) => {
  const { page, child, url, end, node, said, shoot } = await open(t, SUBJECT, ["hundred"]);
  await node("stage-99").waitFor();
  await page.getByText("Config", { exact: true }).scrollIntoViewIfNeeded();
  child.kill("SIGSTOP");
  await said("The figures are stale");
  await shoot("stale");
  assert.ok(await isInView(page.getByRole("status")));
  assert.equal(await page.locator("main.stale").count(), 1);
  child.kill("SIGCONT");
  await page.locator("main:not(.stale)").waitFor();

  // These two have the same id.
  const port = new URL(url).port;
  await end();
  const first = await start(t, SUBJECT, ["gallery", "ForgottenAck", "--seed", "1", "--ui", port]);
  await node("filter").waitFor();
  await first.end();
  await start(t, SUBJECT, ["gallery", "StaleWrite", "--seed", "1", "--ui", port]);
  await node("enrich").waitFor();
});

test("a completed topology is readable at 640 px", async (t) => {
  const { page, row, region, shoot } = await open(t, SUBJECT, ["unique"], { width: 640 });
  await page.getByText("COMPLETE", { exact: true }).waitFor();
  await region("Hottest keys").getByText("Too few samples").waitFor();
  for (const id of ["source", "bolt"]) assert.match((await row(id))["Mean latency"], /^[\d.]+ [nµm]?s$/);
  await region("Components").scrollIntoViewIfNeeded();
  await shoot("narrow");
  const heights = await region("Components")
    .locator("tr")
    .evaluateAll((rows) => rows.map((one) => one.offsetHeight));
  assert.ok(Math.max(...heights) < 36);
  assert.ok(await page.locator("html").evaluate((root) => root.scrollWidth <= 640));
});

test("a few words' hottest keys are exact", async (t) => {
  const { child, page, node, region } = await open(t, `${EXAMPLES}/wordcount`, ["-"]);
  const rare = Array.from({ length: 170 }, (_, n) => String.fromCharCode(97 + (n % 26), 97 + Math.floor(n / 26)));
  child.stdin.end(`${rare.join(" ")}\n${"tea tea cup\n".repeat(10)}`);
  await page.getByText("COMPLETE", { exact: true }).waitFor();
  await node("count").click();
  await region("Hottest keys").getByText("Of all 200 tuples.").waitFor();
  assert.match(await region("Hottest keys").innerText(), /\["tea"\]\s+10%\s+\["cup"\]\s+5%/);
});

for (const example of ["batches", "replay", "state_spout", "stateful_count", "windows"]) {
  test(`the example ${example} takes --ui`, async (t) => {
    const { page } = await open(t, `${EXAMPLES}/${example}`, []);
    await page.getByText("COMPLETE", { exact: true }).waitFor();
  });
}

test("long names can be told apart, and a graph that is too large to draw can be searched", async (t) => {
  const few = await open(t, SUBJECT, ["long-names", "2"]);
  await few.node("orders-1").waitFor();
  assert.deepEqual(await few.page.locator("text.name").allTextContents(), [
    "enrich-customer-orders-0",
    "enrich-customer-orders-1",
    "source",
  ]);
  await few.shoot("long-names");
  const { page, region } = await open(t, SUBJECT, ["long-names", "1001", "--seed", "1"]);
  await page.getByText("is not drawn").waitFor();
  await page.getByLabel("Find a component").fill("orders-1000");
  await page.keyboard.press("Enter");
  await region("Component").getByRole("heading", { name: "enrich-customer-orders-1000" }).waitFor();
});

test("a notice stays until its operation is done", async (t) => {
  const { page, press, said } = await open(t, SUBJECT, ["long-names", "2"], { before: (one) => one.clock.install() });
  const held = new Promise((resolve) => page.route(/\/kill\//, resolve));
  await press("Kill topology…");
  await press("Kill", page.getByRole("dialog"));
  await said("Killing long-names, after a drain");
  await page.clock.fastForward(20_000);
  await page.waitForResponse(/teacup\/component/);
  await page.waitForResponse(/teacup\/cluster/);
  assert.match(await page.getByRole("status").innerText(), /Killing/);
  await (await held).continue();
  await said("Killed long-names.");
});
