// The server's state, in the language status of YAML editors.
import * as vscode from "vscode";
import type { Server, State } from "./server";
import { DOCUMENTS } from "./session";

export function registerStatus(server: Server): vscode.Disposable {
  const item = vscode.languages.createLanguageStatusItem("harnesslint.status", DOCUMENTS);
  item.name = "harnesslint";
  const show = (state: State) => {
    const stopped = state.kind === "stopped";
    item.busy = state.kind === "starting";
    item.severity = vscode.LanguageStatusSeverity[stopped ? "Error" : "Information"];
    item.text = state.kind === "running" ? state.binary.version : "harnesslint";
    item.detail = stopped ? state.reason : state.kind;
    item.command = stopped
      ? { title: "Restart", command: "harnesslint.restart" }
      : { title: "Show Output", command: "harnesslint.showOutput" };
  };
  show(server.state);
  return vscode.Disposable.from(item, server.onDidChangeState(show));
}
