import * as vscode from "vscode";
import { registerExplain } from "./explain";
import { fixAll } from "./fixAll";
import { registerGraphButton } from "./graphButton";
import { registerGraph } from "./graphPanel";
import { Server } from "./server";
import { registerStatus } from "./status";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("harnesslint", { log: true });
  const server = new Server(context.extensionPath, log);
  running = server;
  context.subscriptions.push(
    log,
    registerStatus(server),
    registerExplain(server),
    registerGraph(server, context.extensionUri),
    registerGraphButton(server),
    vscode.commands.registerCommand("harnesslint.fixAll", () => fixAll(server)),
    vscode.commands.registerCommand("harnesslint.restart", () => server.restart()),
    vscode.commands.registerCommand("harnesslint.showOutput", () => {
      log.show();
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("harnesslint.path")) void server.restart();
    }),
  );
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
