// The command that shows a rule's explanation as a Markdown preview.
import path from "node:path";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { ExplainRequest, RulesRequest } from "./protocol";
import type { Server } from "./server";

const SCHEME = "harnesslint-rule";

export function registerExplain(server: Server): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      async provideTextDocumentContent(uri) {
        const client = await server.client();
        return client?.sendRequest(ExplainRequest, { rule: path.posix.basename(uri.path, ".md") });
      },
    }),
    vscode.commands.registerCommand("harnesslint.explain", async () => {
      const client = await server.clientForCommand();
      const rule = client && (await chooseRule(client));
      if (!rule) return;
      const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${rule}.md` });
      await vscode.commands.executeCommand("markdown.showPreviewToSide", uri);
    }),
  );
}

/** The rule of the one finding on the cursor's line, else the user's pick. */
async function chooseRule(client: LanguageClient): Promise<string | undefined> {
  const rules = await client.sendRequest(RulesRequest);
  const codes = codesOnCursorLine();
  const here = rules.filter((rule) => codes.includes(rule.name));
  if (here.length === 1) return here[0]?.name;
  const items = (here.length > 0 ? here : rules).map((rule) => ({
    label: rule.name,
    description: rule.severity,
    detail: rule.summary,
  }));
  const picked = await vscode.window.showQuickPick(items, {
    placeHolder: "Rule to explain",
    matchOnDetail: true,
  });
  return picked?.label;
}

function codesOnCursorLine(): unknown[] {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return [];
  const line = editor.document.lineAt(editor.selection.active).range;
  return vscode.languages
    .getDiagnostics(editor.document.uri)
    .filter(({ source, range }) => source === "harnesslint" && range.intersection(line))
    .map(({ code }) => (typeof code === "object" ? code.value : code));
}
