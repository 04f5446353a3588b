// One run of the server: its process and the client that talks to it.
import { spawn, type ChildProcess } from "node:child_process";
import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";

export const DOCUMENTS = [
  { language: "yaml", scheme: "file" },
  { language: "yaml", scheme: "untitled" },
  // By name, because their language depends on which extensions are installed.
  { pattern: "**/*.{tf,tofu,tftpl,tpl}", scheme: "file" },
];

/** The settings that the server starts with. It asks for changes by itself. */
function settings(): object {
  const diagnosticScope = vscode.workspace.getConfiguration("harnesslint").get("diagnosticScope");
  return { harnesslint: { diagnosticScope } };
}

const START_TIMEOUT_MS = 60_000;

/** Logs faults without the library's own pop-ups; `Server` says what happened, once. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Session {
  readonly client: LanguageClient;
  /** Says how the process ended, once it has. */
  readonly ended: Promise<string>;
  private readonly process: ChildProcess;

  constructor(binary: string, log: vscode.LogOutputChannel) {
    this.process = spawn(binary, ["server"], { windowsHide: true });
    this.ended = new Promise((resolve) => {
      this.process.on("error", (error) => {
        resolve(error.message);
      });
      this.process.on("exit", (code, signal) => {
        resolve(signal ?? `exit code ${String(code)}`);
      });
    });
    this.client = new QuietClient(
      "harnesslint",
      "harnesslint",
      () => Promise.resolve(this.process),
      {
        documentSelector: DOCUMENTS,
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: settings(),
        initializationFailedHandler: () => false,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => ({
            action: CloseAction.DoNotRestart,
            message: "The server closed the connection.",
            handled: true,
          }),
        },
      },
    );
  }

  /** Whether the server came up. If it did not, its process ends. */
  async start(): Promise<boolean> {
    const timer = setTimeout(() => this.process.kill("SIGKILL"), START_TIMEOUT_MS);
    const started = await Promise.race([
      this.client.start().then(
        () => true,
        () => false,
      ),
      this.ended.then(() => false),
    ]);
    clearTimeout(timer);
    if (!started) this.process.kill("SIGKILL");
    return started;
  }

  async stop(): Promise<void> {
    // This rejects when the server is dead or deaf, and then the signal does the job.
    await this.client.dispose().catch(() => undefined);
    this.process.kill("SIGKILL");
  }
}
