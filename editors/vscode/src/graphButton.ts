// Tells the editor's title bar which files get the graph button: those that have a run to draw.
import * as vscode from "vscode";
import { GraphRequest } from "./protocol";
import type { Server } from "./server";
import { DOCUMENTS } from "./session";

export function registerGraphButton(server: Server): vscode.Disposable {
  let latest = 0;
  let shown: string[] = [];
  const update = async () => {
    const turn = ++latest;
    const pipelines: string[] = [];
    for (const { document } of vscode.window.visibleTextEditors) {
      // The window knows a remote file by another URI than we do, but by one of the same paths.
      if (await hasRun(server, document)) pipelines.push(document.uri.fsPath, document.uri.path);
    }
    if (turn !== latest) return;
    shown = pipelines;
    await vscode.commands.executeCommand("setContext", "harnesslint.pipelines", pipelines);
  };
  return vscode.Disposable.from(
    vscode.window.onDidChangeVisibleTextEditors(update),
    vscode.workspace.onDidSaveTextDocument(update),
    // A new file gets its button as soon as it has a step.
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (vscode.languages.match(DOCUMENTS, document) && !shown.includes(document.uri.path))
        void update();
    }),
    server.onDidChangeState(update),
  );
}

async function hasRun(server: Server, document: vscode.TextDocument): Promise<boolean> {
  const client = await server.client();
  if (!client || !vscode.languages.match(DOCUMENTS, document)) return false;
  const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
  return Boolean(await client.sendRequest(GraphRequest, { textDocument }).catch(() => null));
}
