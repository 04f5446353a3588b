import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { BRIEFLY, Editor } from "./editor.ts";
import { eventually, required } from "./support.ts";

const editor = new Editor({ settings: { "harnesslint.path": "/nowhere/harnesslint" } });
const pids = path.join(editor.home, "pids");
const broken = path.join(editor.home, "broken");

editor.start(() => {
  const script = `#!/bin/sh
if [ "$1" = server ]; then
  [ -e '${broken}' ] && exit 101
  echo $$ >> '${pids}'
fi
exec '${required("HARNESSLINT")}' "$@"
`;
  editor.write("../bin/harnesslint", script);
  editor.write("../bin/other", "#!/bin/sh\necho other 1.0\n");
});

/** The process id of the `count`th server started from PATH, once there is one. */
function server(count: number): Promise<number> {
  return eventually(() => {
    const started = fs.readFileSync(pids, "utf8").trim().split("\n");
    assert.equal(started.length, count);
    return Number(started.at(-1));
  });
}

async function expectStatus(text: RegExp): Promise<void> {
  await eventually(async () => {
    await editor.page.locator("#status\\.languageStatus").click(BRIEFLY);
    await editor.page.locator(".hover-language-status", { hasText: text }).waitFor(BRIEFLY);
  });
  await editor.press("Escape");
}

editor.step("says which binary is missing, and leads to the setting", async () => {
  const message = editor.notification("There is no server at /nowhere/harnesslint");
  await message.waitFor();
  await editor.screenshot("missing-binary");
  await message.getByRole("link", { name: "Open Settings" }).click();
  await editor.page.locator(".settings-editor").getByText("The server to run").waitFor();
  await editor.command("View: Close All Editors");
  await editor.open(".harness/network.yaml");
  await expectStatus(/There is no server at/);
});

editor.step("refuses a program that is not harnesslint", async () => {
  editor.setSettings({ "harnesslint.path": "~/bin/other" });
  await editor.notification("other is not harnesslint").waitFor();
  await editor.notification("There is no server at").waitFor({ state: "detached" });
});

editor.step("runs a bare name from PATH, and takes its complaint back", async () => {
  editor.setSettings({ "harnesslint.path": "harnesslint" });
  await server(1);
  await editor.expectErrors(5);
  await expectStatus(/harnesslint \d+\.\d+.*running/);
  // A withdrawn notice lingers a moment, and the list closes itself when its last one goes.
  await eventually(async () => {
    await editor.command("Notifications: Show Notifications");
    await editor.page.getByText("No new notifications").waitFor(BRIEFLY);
  });
  await editor.press("Escape");
});

editor.step("restarts on command, and ends the old server", async () => {
  const old = await server(1);
  await editor.command("harnesslint: Restart Server");
  await server(2);
  await eventually(() => {
    assert.throws(() => process.kill(old, 0));
  });
  await editor.expectErrors(5);
});

editor.step("recovers from one crash, and logs it", async () => {
  process.kill(await server(2), "SIGKILL");
  await server(3);
  await editor.expectErrors(5);
  await editor.command("harnesslint: Show Output");
  await editor.page
    .locator(".output-view")
    .getByText(/crashed\s\(SIGKILL\)/)
    .waitFor();
  assert.equal(await editor.notification(/./).count(), 0);
});

editor.step("gives up on a server that keeps crashing, until asked to restart", async () => {
  fs.writeFileSync(broken, "");
  process.kill(await server(3), "SIGKILL");
  const message = editor.notification("The server crashed 3 times (exit code 101)");
  await message.waitFor();
  await editor.expectErrors(0);
  await editor.screenshot("crashed");
  assert.equal(await editor.notification(/./).count(), 1);
  fs.rmSync(broken);
  await message.getByRole("link", { name: "Restart" }).click();
  await editor.expectErrors(5);
});

editor.step("falls back to PATH when the extension holds no server", async () => {
  const extensions = path.join(editor.home, "extensions");
  const ours = fs.readdirSync(extensions).find((name) => name.startsWith("harnesslint."));
  fs.rmSync(path.join(extensions, String(ours), "bin/harnesslint"));
  editor.setSettings({});
  await server(5);
  await editor.expectErrors(5);
});
