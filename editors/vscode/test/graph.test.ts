import assert from "node:assert/strict";
import { BRIEFLY, Editor, fixed, original } from "./editor.ts";
import { eventually } from "./support.ts";

const NETWORK = ".harness/network.yaml";
const MARKUP = "<img src=x>&amp;</svg>";
const editor = new Editor();
editor.start(() => {
  editor.write(
    ".harness/odd.yaml",
    original("smoke.yaml").replace("name: probe", `name: "${MARKUP}"`),
  );
  editor.write(
    ".harness/regional.yaml",
    fixed("network.yaml")
      .replaceAll("network", "regional")
      .replace(/key: .*/, "key: lock-<+pipeline.variables.region>")
      .replace("  stages:", "  variables: [{name: region, type: String, value: <+input>}]\n$&"),
  );
  const inputs = original("europe.yaml").replace("smoke", "regional");
  editor.write(".harness/asia.yaml", inputs.replace(/europe|eu-west-1/g, "asia"));
  editor.write(
    ".harness/nightly.yaml",
    "trigger: {name: nightly, identifier: nightly, pipelineIdentifier: network}\n",
  );
});

const unit = (name: string) => editor.webview().locator("g.unit", { hasText: name }).first();

async function expectOrder(first: string, second: string): Promise<void> {
  const top = async (name: string) => (await unit(name).boundingBox(BRIEFLY))?.y ?? NaN;
  await eventually(async () => {
    assert.ok((await top(first)) < (await top(second)));
  });
}

/** The background's red component, which the SVG's own style sheet sets. */
async function paper(): Promise<number> {
  const fill = await editor
    .webview()
    .locator("rect.paper")
    .evaluate((rect) => getComputedStyle(rect).fill);
  return Number(/\d+/.exec(fill)?.[0]);
}

editor.step("draws the run from the title bar's button", async () => {
  await editor.open(NETWORK);
  await editor.command("View: Toggle Primary Side Bar Visibility");
  await editor.page.getByRole("button", { name: "Show Run Graph" }).click();
  await expectOrder("init", "queue");
});

editor.step("goes to the step that is clicked", async () => {
  await unit("queue").click();
  await editor.page.locator(".monaco-editor.focused").waitFor();
  await editor.page.getByRole("button", { name: /^Ln 3[23], Col/ }).waitFor();
  await editor.picture("graph-panel", 490);
  await unit("init").press("Enter");
  await editor.page.getByRole("button", { name: /^Ln 1[78], Col/ }).waitFor();
});

async function expectSideBySide(): Promise<void> {
  await editor.page.locator(`.monaco-editor[data-uri$="${NETWORK}"]`).waitFor();
  await editor.page.locator(".editor-group-container").nth(1).waitFor();
  await unit("queue").waitFor();
}

editor.step("opens a closed file beside the graph", async () => {
  await editor.page.locator(".tab[aria-label^='network.yaml']").click({ button: "middle" });
  await editor.page.locator(".editor-group-container").nth(1).waitFor({ state: "detached" });
  await unit("queue").click();
  await expectSideBySide();
});

editor.step("moves out from under the file on command", async () => {
  await editor.command("View: Join All Editor Groups");
  await editor.page.locator(".editor-group-container").nth(1).waitFor({ state: "detached" });
  await editor.open(NETWORK);
  await editor.command("harnesslint: Show Run Graph");
  await expectSideBySide();
});

editor.step("follows the colour theme", async () => {
  assert.ok((await paper()) > 200);
  editor.setSettings({ "workbench.colorTheme": "Dark Modern" });
  await eventually(async () => {
    assert.ok((await paper()) < 60);
  });
  await editor.screenshot("graph-dark");
});

editor.step("follows unsaved edits", async () => {
  await editor.command("harnesslint: Apply All Safe Fixes");
  await expectOrder("queue", "init");
  assert.equal(editor.read(NETWORK), original("network.yaml"));
  await editor.expectSaved(NETWORK, fixed("network.yaml"));
});

editor.step("follows the active file, and shows names as text", async () => {
  await editor.open("chart/templates/service.yaml");
  await editor.webview().getByText("no run to draw").waitFor();
  await editor.open(".harness/odd.yaml");
  await unit(MARKUP).waitFor();
  assert.equal(await editor.webview().locator("img").count(), 0);
});

editor.step("has no button on a trigger", async () => {
  const button = editor.page.getByRole("button", { name: "Show Run Graph" });
  await button.waitFor();
  await editor.open(".harness/nightly.yaml");
  await editor.webview().getByText("no run to draw").waitFor();
  await button.waitFor({ state: "detached" });
});

editor.step("draws the run under the input set that is picked", async () => {
  await editor.open(".harness/regional.yaml");
  await unit("queue").waitFor();
  await editor.webview().getByLabel("Input set").selectOption("asia");
  await editor.webview().locator("text", { hasText: "lock-asia" }).first().waitFor();
  await editor.screenshot("graph-input-set");
});

editor.step("outlasts a reload of the window, with its input set", async () => {
  await editor.reload();
  await editor.webview().locator("text", { hasText: "lock-asia" }).first().waitFor();
  assert.equal(await editor.webview().getByLabel("Input set").inputValue(), "asia");
});

editor.step("lets the page run no inline script or style, and load nothing", async () => {
  const blocked = await editor
    .webview()
    .locator("body")
    .evaluate(
      (body) =>
        new Promise<string[]>((resolve) => {
          const directives: string[] = [];
          document.addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
            if (directives.push(effectiveDirective) === 3) resolve(directives);
          });
          setTimeout(resolve, 30_000, directives);
          body.append(
            Object.assign(document.createElement("script"), { textContent: "0" }),
            Object.assign(document.createElement("style"), { textContent: "a {}" }),
            Object.assign(document.createElement("img"), { src: "data:," }),
          );
        }),
    );
  assert.deepEqual(blocked.sort(), ["img-src", "script-src-elem", "style-src-elem"]);
});

editor.step("opens again by command after it is closed", async () => {
  await editor.command("View: Close All Editors");
  await editor.open(".harness/release.yaml");
  await editor.command("harnesslint: Show Run Graph");
  await expectOrder("ticket", "publish");
});
