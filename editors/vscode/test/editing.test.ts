import assert from "node:assert/strict";
import { Editor, fixed, original } from "./editor.ts";
import { eventually } from "./support.ts";

const SMOKE = ".harness/smoke.yaml";
const editor = new Editor();
editor.start(() => {
  editor.write(".harness/upgrade.yaml", fixed("upgrade.yaml"));
});

editor.step("hovers over a Queue with its key and who shares it", async () => {
  await editor.expectErrors(3);
  await editor.command("View: Toggle Primary Side Bar Visibility");
  await editor.goTo(".harness/cluster.yaml", "Queue");
  await editor.command("Show or Focus Hover");
  await editor.page.locator(".monaco-hover", { hasText: /shop-cluster[^]*upgrade/ }).waitFor();
  await editor.picture("hover", 490);
  await editor.press("Escape");
});

editor.step("completes inside an expression, as it is typed", async () => {
  await editor.goTo(SMOKE, "<+pipeline.variables.region>");
  await editor.press("End");
  await editor.page.keyboard.type(" <+pipeline.variables.");
  const row = (name: string) =>
    editor.page.locator(".suggest-widget .monaco-list-row", { hasText: name });
  await row("region").waitFor();
  await row("replicas").waitFor();
  await editor.picture("completion", 430);
  await row("replicas").click();
  await editor.page.keyboard.type(">");
  const wanted = original("smoke.yaml").replace(
    "region>",
    "region> <+pipeline.variables.replicas>",
  );
  await editor.expectSaved(SMOKE, wanted);
});

editor.step("inserts a whole step at the right indentation", async () => {
  const before = editor.read(SMOKE);
  await editor.press("Control+End");
  await editor.page.keyboard.insertText("              - Wait");
  await editor.press("Control+Space");
  await editor.page
    .locator(".suggest-widget .monaco-list-row.focused", { hasText: "Wait" })
    .waitFor();
  await editor.press("Enter");
  await eventually(async () => {
    await editor.press("Control+S");
    const added = editor.read(SMOKE).slice(before.length);
    assert.match(added, /^ {14}- step:\n( {18,}\S.*\n?)+$/);
    assert.match(added, /^ {18}type: Wait$/m);
    assert.match(added, /^ {18}spec:\n {20}duration:/m);
  });
  await editor.press("Escape");
});

async function rename(file: string, text: string, name: string): Promise<void> {
  await editor.goTo(file, text);
  await editor.press("F2");
  await editor.page.locator("input.rename-input").fill(name);
  await editor.picture("rename", 590);
  await editor.press("Enter");
}

editor.step("refuses to rename a variable to a name that is taken", async () => {
  await rename(SMOKE, "region", "replicas");
  await editor.notification(/replicas/).waitFor();
  await editor.command("Notifications: Clear All Notifications");
});

editor.step("renames a variable, with its uses and the input set that gives it", async () => {
  const before = editor.read(SMOKE);
  await rename(SMOKE, "region", "zone");
  await editor.expectSaved(SMOKE, before.replaceAll("region", "zone"));
  await editor.open(".harness/europe.yaml");
  await editor.expectSaved(
    ".harness/europe.yaml",
    original("europe.yaml").replace("region", "zone"),
  );
});
