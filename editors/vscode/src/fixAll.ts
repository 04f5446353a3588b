// The command that applies the active file's safe fixes.
import * as vscode from "vscode";
import { CodeAction, CodeActionRequest, Range } from "vscode-languageclient/node";
import type { Server } from "./server";

export async function fixAll(server: Server): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  const client = await server.clientForCommand();
  if (!document || !client) return;
  const version = document.version;
  const actions = await client.sendRequest(CodeActionRequest.type, {
    textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(document),
    range: Range.create(0, 0, document.lineCount, 0),
    context: { diagnostics: [], only: ["source.fixAll.harnesslint"] },
  });
  const fixes = actions?.find((action) => CodeAction.is(action))?.edit;
  if (!fixes) {
    void vscode.window.showInformationMessage("harnesslint: This file has no safe fixes to apply.");
    return;
  }
  const edit = await client.protocol2CodeConverter.asWorkspaceEdit(fixes);
  // The conversion drops the edit's version, so nothing else would notice that it is stale.
  if (document.version !== version || !(await vscode.workspace.applyEdit(edit))) {
    void vscode.window.showWarningMessage(
      "harnesslint: The file changed or is read-only, so nothing was fixed.",
    );
  }
}
