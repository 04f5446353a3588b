// The side panel that draws the active pipeline's run and follows its edits.
import { randomUUID } from "node:crypto";
import path from "node:path";
import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import type { Drawing, FromPage, Subject, ToPage } from "./graphMessages";
import { GraphRequest } from "./protocol";
import type { Server } from "./server";
import { DOCUMENTS } from "./session";

const VIEW_TYPE = "harnesslint.graph";

export function registerGraph(server: Server, extension: vscode.Uri): vscode.Disposable {
  const assets = vscode.Uri.joinPath(extension, "dist");
  let open: GraphPanel | undefined;
  const adopt = (panel: vscode.WebviewPanel, subject: Subject) => {
    // A restored panel that was hidden comes to life only when it is shown.
    open?.panel.dispose();
    open = new GraphPanel(server, assets, panel, subject);
    panel.onDidDispose(() => (open = undefined));
  };
  return vscode.Disposable.from(
    vscode.commands.registerCommand("harnesslint.showGraph", () => {
      const editor = vscode.window.activeTextEditor;
      if (open) {
        const wouldCover = editor !== undefined && editor.viewColumn === open.panel.viewColumn;
        open.panel.reveal(wouldCover ? vscode.ViewColumn.Beside : open.panel.viewColumn, true);
        open.follow(editor);
      } else if (isYaml(editor)) {
        const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
        const panel = vscode.window.createWebviewPanel(VIEW_TYPE, "Run", beside);
        adopt(panel, { uri: editor.document.uri.toString() });
      } else {
        void vscode.window.showInformationMessage("harnesslint: Open a pipeline to see its run.");
      }
    }),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel(panel, subject: Subject | undefined) {
        if (subject) adopt(panel, subject);
        else panel.dispose();
        return Promise.resolve();
      },
    }),
  );
}

function isYaml(editor: vscode.TextEditor | undefined): editor is vscode.TextEditor {
  return editor !== undefined && vscode.languages.match(DOCUMENTS, editor.document) > 0;
}

class GraphPanel {
  private visible = true;
  private drawing = false;
  private stale = false;

  constructor(
    private readonly server: Server,
    assets: vscode.Uri,
    readonly panel: vscode.WebviewPanel,
    private subject: Subject,
  ) {
    const redraw = () => void this.draw();
    const listeners = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage((message: FromPage) => {
        if (message.kind === "pick") this.subject.inputSet = message.inputSet || undefined;
        // A page that was hidden loads afresh, and says "ready" again.
        if (message.kind === "reveal") void this.reveal(message.line, message.column);
        else redraw();
      }),
      panel.onDidChangeViewState(({ webviewPanel }) => (this.visible = webviewPanel.visible)),
      vscode.window.onDidChangeActiveTextEditor((active) => {
        this.follow(active);
      }),
      // Any YAML file may be a template that this run uses.
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (vscode.languages.match(DOCUMENTS, document)) redraw();
      }),
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        if (uris.map(String).includes(this.subject.uri)) redraw();
      }),
      server.onDidChangeState(redraw),
    );
    panel.onDidDispose(() => {
      this.visible = false;
      listeners.dispose();
    });
    panel.webview.options = {
      enableScripts: true,
      enableForms: false,
      localResourceRoots: [assets],
    };
    panel.webview.html = page(panel.webview, assets);
  }

  follow(editor: vscode.TextEditor | undefined): void {
    if (!isYaml(editor)) return;
    const uri = editor.document.uri.toString();
    if (uri !== this.subject.uri) this.subject = { uri };
    void this.draw();
  }

  /** One request at a time: changes that arrive meanwhile are drawn together afterwards. */
  private async draw(): Promise<void> {
    this.stale = true;
    if (this.drawing) return;
    this.drawing = true;
    while (this.stale) {
      this.stale = false;
      const subject = { ...this.subject };
      const drawing = this.visible && (await this.picture(subject));
      if (drawing && this.visible) {
        this.panel.title = `Run: ${path.posix.basename(vscode.Uri.parse(subject.uri).path)}`;
        void this.panel.webview.postMessage({ ...drawing, subject } satisfies ToPage);
      }
    }
    this.drawing = false;
  }

  private async picture({ uri, inputSet }: Subject): Promise<Drawing | undefined> {
    const client = await this.server.client();
    if (!client) return { notice: "The harnesslint server is not running." };
    try {
      const graph = await client.sendRequest(GraphRequest, { textDocument: { uri }, inputSet });
      if (!graph) return { notice: "This file has no run to draw." };
      // The page's policy forbids inline styles, so it is handed the style sheet apart.
      const [style = "", css = ""] = /<style[^>]*>([^]*?)<\/style>/.exec(graph.svg) ?? [];
      return { svg: graph.svg.replace(style, ""), css, inputSets: graph.inputSets ?? [] };
    } catch (error) {
      const overtaken =
        error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified;
      return overtaken ? undefined : { notice: `Cannot draw this run: ${String(error)}` };
    }
  }

  private async reveal(line: number, column: number): Promise<void> {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(this.subject.uri));
    const { text, lineNumber } = document.lineAt(Math.min(line, document.lineCount) - 1);
    const character = Array.from(text)
      .slice(0, column - 1)
      .join("").length;
    const selection = new vscode.Range(lineNumber, character, lineNumber, character);
    const viewColumn = this.columnFor(document);
    const editor = await vscode.window.showTextDocument(document, { viewColumn, selection });
    editor.revealRange(selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  /** Never the panel's own. A group that has the file comes first. */
  private columnFor({ uri }: vscode.TextDocument): vscode.ViewColumn {
    const own = this.panel.viewColumn;
    const others = vscode.window.tabGroups.all.filter((group) => group.viewColumn !== own);
    const holdsFile = ({ input }: vscode.Tab) =>
      input instanceof vscode.TabInputText && input.uri.toString() === uri.toString();
    const group = others.find(({ tabs }) => tabs.some(holdsFile)) ?? others[0];
    return group?.viewColumn ?? vscode.ViewColumn.Beside;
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
<body>
<label id="picker" hidden>Input set <select></select></label>
<main id="graph"></main>
<script nonce="${nonce}" src="${asset("graph.js")}"></script>
</body>
</html>`;
}
