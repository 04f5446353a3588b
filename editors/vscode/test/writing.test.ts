import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { BRIEFLY, Editor, fixed } from "./editor.ts";
import { eventually, required } from "./support.ts";

const [NEW, OWN, CONFIG] = [".harness/dns.yaml", ".harness/own.yaml", ".harnesslint.yaml"];
const [TEMPLATE, CALLER] = [".harness/notify.yaml", ".harness/nightly.yaml"];
const CALL = "              - step: {name: a, identifier: a, template: {templateRef: notify}}\n";

const editor = new Editor();
const harnesslint = (...args: string[]) =>
  execFileSync(required("HARNESSLINT"), args, { cwd: editor.folder, encoding: "utf8" });

editor.start(() => {
  fs.rmSync(path.join(editor.folder, ".harness"), { recursive: true });
  editor.write(".harness/network.yaml", fixed("network.yaml"));
  editor.write(TEMPLATE, harnesslint("new", "template").replaceAll(": template", ": notify"));
  const caller = harnesslint("new", "deployment").replace("            steps:\n", `$&${CALL}`);
  editor.write(CALLER, caller);
  editor.write("retired/old.yaml", caller.replaceAll(": deployment", ": old"));
  editor.write(CONFIG, "exclude: [retired]\n");
  for (const file of [NEW, OWN]) editor.write(file, "");
});

const focused = (text: string | RegExp) =>
  editor.page.locator(".suggest-widget.visible .monaco-list-row.focused", { hasText: text });

/** Types a word, and accepts the first offer, which must be this one. */
async function complete(word: string, first: string | RegExp, picture?: string): Promise<void> {
  await editor.page.keyboard.type(word, { delay: 60 });
  await eventually(async () => {
    if (!(await focused(first).isVisible())) await editor.press("Control+Space");
    await focused(first).waitFor(BRIEFLY);
  });
  if (picture) await editor.picture(picture, 330);
  await editor.press("Enter");
}

async function saved(file: string, wanted: RegExp): Promise<void> {
  await eventually(async () => {
    await editor.press("Control+S");
    assert.match(editor.read(file), wanted);
  });
}

const expectNoFinding = (file: string) => {
  assert.equal(harnesslint("check", "--format", "concise", "--quiet", file), "");
};

editor.step("writes a safe pipeline from an empty file", async () => {
  await editor.command("View: Toggle Primary Side Bar Visibility");
  await editor.open(NEW);
  await complete("", "IaCM pipeline", "starters");
  await editor.page.keyboard.type("Zones");
  await editor.press("Escape", "Escape");
  await saved(NEW, /name: Zones\n {2}identifier: dns\n.*acme\n.*storefront\n[^]*key: shop-network/);
  expectNoFinding(NEW);
  await editor.page.getByRole("button", { name: "Show Run Graph" }).waitFor();
  await editor.screenshot("starter-written");
});

editor.step("writes the steps of a stage by the words that people use", async () => {
  const head = editor.read(NEW).replaceAll("dns", "own").split("              #")[0] ?? "";
  editor.write(OWN, head);
  await editor.open(OWN);
  for (const [word, first] of [
    ["lock", "Queue"],
    ["init", /IACMTerraformPlugin.*init/],
    ["plan", /IACMTerraformPlugin.*plan/],
    ["approval", "IACMApproval"],
    ["terraform", /IACMTerraformPlugin.*apply/],
  ] as const) {
    await editor.press("Control+End");
    if (word !== "lock") await editor.press("Enter", "Shift+Home");
    await editor.page.keyboard.insertText("              -");
    await complete(` ${word}`, first);
    await editor.screenshot(`step-${word}`);
    await editor.press("Escape", "Escape");
  }
  await saved(
    OWN,
    /type: Queue[^]*command: init[^]*command: plan[^]*IACMApproval[^]*command: apply/,
  );
  expectNoFinding(OWN);
});

editor.step("renames a template, and names the file that it may not edit", async () => {
  const [template, caller] = [editor.read(TEMPLATE), editor.read(CALLER)];
  await editor.goTo(CALLER, "notify");
  await editor.press("F2");
  await editor.page.locator("input.rename-input").fill("alert");
  await editor.press("Enter");
  await editor.notification("Harness will see `alert` as a new template").waitFor();
  await editor.notification("old.yaml (excluded)").waitFor();
  await editor.screenshot("rename-template");
  await editor.expectSaved(CALLER, caller.replace("notify", "alert"));
  await editor.open(TEMPLATE);
  await editor.expectSaved(TEMPLATE, template.replace("identifier: notify", "identifier: alert"));
  await editor.command("Notifications: Clear All Notifications");
});

editor.step("completes the configuration", async () => {
  await editor.open(CONFIG);
  await editor.press("Control+End");
  await complete("rul", "rules");
  await complete("apply-wi", "apply-without-approval");
  await editor.screenshot("configuration");
  await editor.press("Enter");
  await saved(CONFIG, /\nrules:\n {2}apply-without-approval: error$/);
  await editor.expectErrors(1);
});
