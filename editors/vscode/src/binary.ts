// Chooses the server's binary and makes sure that it is one.
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

export interface Binary {
  path: string;
  /** As in `harnesslint 0.1.0`. */
  version: string;
}

const NAME = "harnesslint";
const SUFFIX = process.platform === "win32" ? ".exe" : "";
const ADVICE = "Correct the setting harnesslint.path, or clear it to use the bundled server.";

/** Throws an error that is fit to show when there is no usable server. */
export async function findBinary(extension: string, log: vscode.LogOutputChannel): Promise<Binary> {
  const named = namedBySetting(log);
  const file = named ?? existing(path.join(extension, "bin", NAME)) ?? onPath(NAME);
  if (!file) {
    throw new Error(
      "The extension holds no server, and there is none on PATH. Reinstall the extension, or set harnesslint.path.",
    );
  }
  const advice = named ? ADVICE : "Install the VSIX for this platform, or set harnesslint.path.";
  let version: string;
  try {
    version = (await promisify(execFile)(file, ["--version"], { timeout: 30_000 })).stdout.trim();
  } catch (error) {
    log.error(String(error));
    throw new Error(`Cannot run ${file}. ${advice}`, { cause: error });
  }
  if (!version.startsWith(`${NAME} `)) throw new Error(`${file} is not ${NAME}. ${advice}`);
  return { path: file, version };
}

function namedBySetting(log: vscode.LogOutputChannel): string | undefined {
  // VS Code hides an untrusted workspace's value, because the manifest restricts this setting.
  const value = vscode.workspace.getConfiguration(NAME).get<unknown>("path");
  if (typeof value !== "string" || !value.trim()) return undefined;
  const setting = value
    .trim()
    .replace(/^~(?=[/\\])/, () => os.homedir())
    .replace("${workspaceFolder}", ".");

  let found: string | undefined;
  if (path.basename(setting) === setting) {
    found = onPath(setting);
    if (!found) throw new Error(`There is no ${setting} on PATH. ${ADVICE}`);
  } else if (path.isAbsolute(setting)) {
    found = existing(setting);
  } else if (vscode.workspace.isTrusted) {
    const folders = vscode.workspace.workspaceFolders ?? [];
    found = folders.map((folder) => existing(path.join(folder.uri.fsPath, setting))).find(Boolean);
  } else {
    // The user wrote the path, but the workspace would supply the program.
    log.warn(`Not running ${setting}, because the workspace is not trusted.`);
    return undefined;
  }
  if (!found) throw new Error(`There is no server at ${setting}. ${ADVICE}`);
  return found;
}

function onPath(name: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder)) // A relative entry could lead into the workspace.
    .map((folder) => existing(path.join(folder, name)))
    .find(Boolean);
}

function existing(file: string): string | undefined {
  return [file + SUFFIX, file].find((candidate) => {
    try {
      return fs.statSync(candidate).isFile();
    } catch {
      return false;
    }
  });
}
