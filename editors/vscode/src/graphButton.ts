// Tells the editor's title bar which files get the graph button, so that other YAML gets none.
import * as vscode from "vscode";
import { DocumentSymbolRequest } from "vscode-languageclient/node";
import type { Server } from "./server";
import { DOCUMENTS } from "./session";

export function registerGraphButton(server: Server): vscode.Disposable {
  let latest = 0;
  const update = async () => {
    const turn = ++latest;
    const pipelines: string[] = [];
    for (const { document } of vscode.window.visibleTextEditors) {
      // The window knows a remote file by another URI than we do, but by one of the same paths.
      if (await hasOutline(server, document))
        pipelines.push(document.uri.fsPath, document.uri.path);
    }
    if (turn === latest)
      await vscode.commands.executeCommand("setContext", "harnesslint.pipelines", pipelines);
  };
  return vscode.Disposable.from(
    vscode.window.onDidChangeVisibleTextEditors(update),
    vscode.workspace.onDidSaveTextDocument(update),
    server.onDidChangeState(update),
  );
}

/** The server outlines the stages and steps of Harness files, and nothing else. */
async function hasOutline(server: Server, document: vscode.TextDocument): Promise<boolean> {
  const client = await server.client();
  if (!client || !vscode.languages.match(DOCUMENTS, document)) return false;
  const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
  const symbols = await client
    .sendRequest(DocumentSymbolRequest.type, { textDocument })
    .catch(() => null);
  return Boolean(symbols?.length);
}
