// A notification that the extension can take back, which `showErrorMessage` cannot.
import * as vscode from "vscode";

const ACTIONS = {
  "Open Settings": `workbench.action.openSettings?${encodeURIComponent('["harnesslint.path"]')}`,
  Restart: "harnesslint.restart",
  "Show Output": "harnesslint.showOutput",
} as const;

export type Action = keyof typeof ACTIONS;

/** Shows the reason with links to act on it, until the user dismisses it or it is disposed of. */
export function showNotice(reason: string, action: Action): vscode.Disposable {
  const links = [action, "Show Output" as const].map((it) => `[${it}](command:${ACTIONS[it]})`);
  const withdrawn = new AbortController();
  void vscode.window.withProgress(
    {
      location: vscode.ProgressLocation.Notification,
      title: `harnesslint: ${reason} ${links.join(" · ")}`,
      cancellable: true,
    },
    (progress, dismissed) =>
      new Promise((resolve) => {
        progress.report({ increment: 100 }); // Stops the bar from moving.
        withdrawn.signal.addEventListener("abort", resolve);
        dismissed.onCancellationRequested(resolve);
      }),
  );
  return new vscode.Disposable(() => {
    withdrawn.abort();
  });
}
