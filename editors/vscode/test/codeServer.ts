// code-server on loopback, in a fresh profile that holds the VSIX and calls out to nothing.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { eventually, required } from "./support.ts";

const QUIET = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "editor.occurrencesHighlight": "off",
  "editor.stickyScroll.enabled": false,
  "editor.wordBasedSuggestions": "off",
  "workbench.colorTheme": "Light Modern",
  "workbench.editor.enablePreview": false,
  "workbench.editor.useModal": "off",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "security.workspace.trust.startupPrompt": "never",
};

export interface Options {
  settings?: object;
  /** Opens the folder in Restricted Mode. */
  untrusted?: boolean;
}

/** An open window follows the user's settings for the machine, and reads the others only once. */
export function writeSettings(home: string, settings: object, scope = "Machine"): void {
  const file = path.join(home, "data", scope, "settings.json");
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(settings));
}

/** Keeps all its state in `home`, and has `home/bin` first on its PATH. */
export function startCodeServer(home: string, options: Options) {
  writeSettings(home, QUIET, "User");
  writeSettings(home, options.settings ?? {});
  // Extensions get the PATH of a login shell.
  fs.writeFileSync(path.join(home, ".profile"), 'PATH="$HOME/bin:$PATH"\n');
  const env = {
    HOME: home,
    TMPDIR: home,
    PATH: "/usr/bin:/bin",
    SHELL: "/bin/sh",
    EXTENSIONS_GALLERY: "{}",
  };
  const args = [
    required("CODE_SERVER"),
    `--config=${home}/config.yaml`,
    `--user-data-dir=${home}/data`,
    `--extensions-dir=${home}/extensions`,
    "--disable-telemetry",
    "--disable-update-check",
  ];
  execFileSync(process.execPath, [...args, "--install-extension", required("VSIX")], { env });

  args.push("--auth=none", "--bind-addr=127.0.0.1:0", "--disable-proxy");
  if (!options.untrusted) args.push("--disable-workspace-trust");
  // A process group of its own, so that the extension host and our server end with it.
  const child = spawn(process.execPath, args, { env, detached: true });
  const exited = once(child, "exit");
  let log = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (chunk) => (log += String(chunk)));
  const kill = () => {
    if (child.pid && child.exitCode === null) process.kill(-child.pid, "SIGKILL");
  };
  process.once("exit", kill);

  return {
    address: () =>
      eventually(() => {
        const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(log)?.[1];
        assert.ok(address, `code-server did not start:\n${log}`);
        return address;
      }),
    async stop() {
      process.off("exit", kill);
      kill();
      await exited;
    },
  };
}

// By default a signal ends Node without its "exit" handlers.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
