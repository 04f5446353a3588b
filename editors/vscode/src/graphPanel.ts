// The side panel that draws the active pipeline's run and follows its edits.
import { randomUUID } from "node:crypto";
import path from "node:path";
import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import type { FromPage, ToPage } from "./graphMessages";
import { GraphRequest } from "./protocol";
import type { Server } from "./server";
import { DOCUMENTS } from "./session";

export function registerGraph(server: Server, extension: vscode.Uri): vscode.Disposable {
  let open: GraphPanel | undefined;
  return vscode.commands.registerCommand("harnesslint.showGraph", () => {
    const editor = vscode.window.activeTextEditor;
    if (open) {
      open.panel.reveal(undefined, true);
    } else if (isYaml(editor)) {
      open = new GraphPanel(server, vscode.Uri.joinPath(extension, "dist"), editor);
      open.panel.onDidDispose(() => (open = undefined));
    } else {
      void vscode.window.showInformationMessage("harnesslint: Open a pipeline to see its run.");
    }
  });
}

function isYaml(editor: vscode.TextEditor | undefined): editor is vscode.TextEditor {
  return editor !== undefined && vscode.languages.match(DOCUMENTS, editor.document) > 0;
}

class GraphPanel {
  readonly panel: vscode.WebviewPanel;
  private visible = true;
  private drawing = false;
  private stale = false;

  constructor(
    private readonly server: Server,
    assets: vscode.Uri,
    private editor: vscode.TextEditor,
  ) {
    this.panel = vscode.window.createWebviewPanel(
      "harnesslint.graph",
      "Run",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableForms: false, localResourceRoots: [assets] },
    );
    const redraw = () => void this.draw();
    const listeners = vscode.Disposable.from(
      this.panel.webview.onDidReceiveMessage((message: FromPage) => {
        // A page that was hidden loads afresh, and says "ready" again.
        if (message.kind === "ready") redraw();
        else void this.reveal(message.line, message.column);
      }),
      this.panel.onDidChangeViewState(({ webviewPanel }) => (this.visible = webviewPanel.visible)),
      vscode.window.onDidChangeActiveTextEditor((active) => {
        if (!isYaml(active)) return;
        this.editor = active;
        redraw();
      }),
      // Any YAML file may be a template that this run uses.
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.languageId === "yaml") redraw();
      }),
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        if (uris.map(String).includes(this.editor.document.uri.toString())) redraw();
      }),
      server.onDidChangeState(redraw),
    );
    this.panel.onDidDispose(() => {
      this.visible = false;
      listeners.dispose();
    });
    this.panel.webview.html = page(this.panel.webview, assets);
  }

  /** One request at a time: changes that arrive meanwhile are drawn together afterwards. */
  private async draw(): Promise<void> {
    this.stale = true;
    if (this.drawing) return;
    this.drawing = true;
    while (this.stale) {
      this.stale = false;
      const { document } = this.editor;
      const picture = this.visible && (await this.picture(document));
      if (picture && this.visible) {
        this.panel.title = `Run: ${path.posix.basename(document.uri.path)}`;
        void this.panel.webview.postMessage(picture);
      }
    }
    this.drawing = false;
  }

  private async picture(document: vscode.TextDocument): Promise<ToPage | undefined> {
    const client = await this.server.client();
    if (!client) return { notice: "The harnesslint server is not running." };
    try {
      const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
      const graph = await client.sendRequest(GraphRequest, { textDocument });
      if (!graph) return { notice: "This file has no run to draw." };
      // The page's policy forbids inline styles, so it is handed the style sheet apart.
      const [style = "", css = ""] = /<style[^>]*>([^]*?)<\/style>/.exec(graph.svg) ?? [];
      return { svg: graph.svg.replace(style, ""), css };
    } catch (error) {
      const overtaken =
        error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified;
      return overtaken ? undefined : { notice: `Cannot draw this run: ${String(error)}` };
    }
  }

  private async reveal(line: number, column: number): Promise<void> {
    const document = await vscode.workspace.openTextDocument(this.editor.document.uri);
    const { text, lineNumber } = document.lineAt(Math.min(line, document.lineCount) - 1);
    const character = Array.from(text)
      .slice(0, column - 1)
      .join("").length;
    const selection = new vscode.Range(lineNumber, character, lineNumber, character);
    const viewColumn = this.editor.viewColumn ?? vscode.ViewColumn.One;
    const editor = await vscode.window.showTextDocument(document, { viewColumn, selection });
    editor.revealRange(selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }
}

function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const nonce = randomUUID();
  const asset = (name: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="stylesheet" nonce="${nonce}" href="${asset("graph.css")}">
</head>
<body><main id="graph"></main><script nonce="${nonce}" src="${asset("graph.js")}"></script></body>
</html>`;
}
