import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { Editor } from "./editor.ts";
import { eventually, required } from "./support.ts";

const editor = new Editor({ untrusted: true });
const ran = path.join(editor.home, "ran");

editor.start(() => {
  editor.write(
    "tools/server",
    `#!/bin/sh\ntouch '${ran}'\nexec '${required("HARNESSLINT")}' "$@"\n`,
  );
  const settings = { "harnesslint.path": path.join(editor.folder, "tools/server") };
  editor.write(".vscode/settings.json", JSON.stringify(settings));
});

editor.step("an untrusted workspace is checked, but cannot name the server", async () => {
  await editor.page.locator("#status\\.workspaceTrust").getByText("Restricted Mode").waitFor();
  await editor.expectErrors(5);
  assert.ok(!fs.existsSync(ran));
});

editor.step("nor supply it, through the user's relative path", async () => {
  editor.setSettings({ "harnesslint.path": "tools/server" });
  await editor.command("harnesslint: Show Output");
  await editor.page
    .locator(".output-view")
    .getByText(/Not\srunning\stools/)
    .waitFor();
  await editor.expectErrors(5);
  assert.ok(!fs.existsSync(ran));
});

editor.step("once trusted, it can", async () => {
  editor.setSettings({});
  await editor.command("Workspaces: Manage Workspace Trust");
  await editor.page
    .getByRole("button", { name: /^Trust\b/ })
    .first()
    .click();
  await eventually(() => {
    assert.ok(fs.existsSync(ran));
  });
  await editor.expectErrors(5);
});
