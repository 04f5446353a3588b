import assert from "node:assert/strict";
import { BRIEFLY, Editor, fixed, original } from "./editor.ts";
import { eventually } from "./support.ts";

const editor = new Editor();
editor.start();

const HEADLINES = [
  { file: "network.yaml", rule: "queue-after-plan", at: "Queue", fix: /Move/, left: 4 },
  { file: "database.yaml", rule: "stage-timeout-below-approval", at: "30m", fix: /Raise/, left: 3 },
  {
    file: "release.yaml",
    rule: "unsupported-approval-in-container-group",
    at: "JiraApproval",
    fix: /Move/,
    left: 2,
  },
  // This also clears the finding in cluster.yaml.
  {
    file: "upgrade.yaml",
    rule: "queue-key-mismatch",
    at: "cluster-upgrade",
    fix: /shop-cluster/,
    left: 0,
  },
];

editor.step("shows the workspace's findings before a file is opened", async () => {
  await editor.expectErrors(5);
  await editor.command("View: Toggle Primary Side Bar Visibility");
});

editor.step("shows only open files' findings when the setting says so", async () => {
  editor.setSettings({ "harnesslint.diagnosticScope": "openFiles" });
  await editor.expectErrors(0);
  await editor.open("network.yaml");
  await editor.expectErrors(1);
  editor.setSettings({});
  await editor.expectErrors(5);
});

for (const { file, rule, at, fix, left } of HEADLINES) {
  editor.step(`marks ${rule} and fixes it`, async () => {
    const { page } = editor;
    await editor.command("View: Close All Editors");
    await editor.command("Problems: Focus on Problems View");
    await page.getByPlaceholder("Filter (e.g. text").fill(file);
    // The filter also keeps a finding in an earlier file that has a related place in this one.
    const row = page.locator(".markers-panel .monaco-list-row", { hasText: rule }).last();
    const squiggle = page.locator(`.monaco-editor.focused[data-uri$="${file}"] .squiggly-error`);
    await eventually(async () => {
      // A tooltip opens where the pointer rests, and may cover the row.
      await page.mouse.move(0, 0);
      await row.dblclick(BRIEFLY);
      await squiggle.waitFor(BRIEFLY);
    });
    await editor.press("ArrowLeft");
    await editor.expectCursor(`.harness/${file}`, at);

    // Just after the cursor moves, VS Code may answer that there are no actions.
    await eventually(async () => {
      await editor.press("Control+.");
      await page
        .locator(".action-widget .monaco-list-row.focused", { hasText: fix })
        .waitFor(BRIEFLY);
    });
    await editor.picture(rule === "queue-after-plan" ? "quickfix" : `quickfix-${rule}`, 530);
    await editor.press("Enter");
    await editor.expectErrors(left);
    await editor.expectSaved(`.harness/${file}`, fixed(file));
  });
}

editor.step("stays quiet on a Helm template", async () => {
  const button = editor.page.getByRole("button", { name: "Show Run Graph" });
  await button.waitFor();
  await editor.open("chart/templates/service.yaml");
  // The server's answer shows that it has seen the file.
  await editor.command("harnesslint: Apply All Safe Fixes");
  await editor.notification("no safe fixes").waitFor();
  await button.waitFor({ state: "detached" });
  await editor.expectErrors(0);
  assert.equal(await editor.page.locator(".monaco-editor [class*=squiggly]").count(), 0);
  await editor.command("Notifications: Clear All Notifications");
});

editor.step("follows a change on disk, and applies all safe fixes on command", async () => {
  await editor.command("View: Close All Editors");
  editor.write(".harness/network.yaml", original("network.yaml"));
  await editor.expectErrors(1);
  await editor.open(".harness/network.yaml");
  await editor.page.locator(".squiggly-error").waitFor();
  await editor.command("harnesslint: Apply All Safe Fixes");
  await editor.expectSaved(".harness/network.yaml", fixed("network.yaml"));
});

editor.step("fixes a pipeline inside a Terraform file", async () => {
  const resource = (yaml: string) => {
    const lines = yaml
      .replace(/^(?=.)/gm, "    ")
      .replace("identifier: network", "identifier: copy");
    return `resource "harness_platform_pipeline" "copy" {\n  yaml = <<-EOT\n${lines}  EOT\n}\n`;
  };
  editor.write("main.tf", resource(original("network.yaml")));
  await editor.expectErrors(1);
  await editor.goTo("main.tf", "Queue");
  await editor.page.locator('.monaco-editor[data-uri$="main.tf"] .squiggly-error').waitFor();
  await editor.screenshot("terraform");
  await editor.command("harnesslint: Apply All Safe Fixes");
  await editor.expectSaved("main.tf", resource(fixed("network.yaml")));
});

editor.step("explains the rule on the cursor's line", async () => {
  editor.write(".harness/database.yaml", original("database.yaml"));
  editor.setSettings({ "editor.codeActionsOnSave": { "source.fixAll": "explicit" } });
  await editor.expectErrors(1);
  await editor.goTo(".harness/database.yaml", "timeout: 30m");
  await editor.command("harnesslint: Explain a Rule");
  await editor.webview().getByRole("heading", { name: "stage-timeout-below-approval" }).waitFor();
  await editor.screenshot("explain");
  await editor.page.locator(".tab", { hasText: "Preview" }).click({ button: "middle" });
});

editor.step("fixes on save", async () => {
  await editor.open(".harness/database.yaml");
  await editor.expectSaved(".harness/database.yaml", fixed("database.yaml"));
});

editor.step("explains a rule picked from the list", async () => {
  await editor.goTo(".harness/database.yaml", "pipeline");
  await editor.command("harnesslint: Explain a Rule");
  await editor.page.getByPlaceholder("Rule to explain").fill("queue-key-mismatch");
  await editor.page
    .locator(".quick-input-list .focused", { hasText: "queue-key-mismatch" })
    .click();
  await editor.webview().getByRole("heading", { name: "queue-key-mismatch" }).waitFor();
});
