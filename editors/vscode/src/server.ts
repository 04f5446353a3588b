// Keeps a server running, and tells the user when it cannot.
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { findBinary, type Binary } from "./binary";
import { showNotice, type Action } from "./notice";
import { Session } from "./session";

export type State =
  | { kind: "starting" }
  | { kind: "running"; binary: Binary; client: LanguageClient }
  | { kind: "stopped"; reason: string };

const MAX_CRASHES = 3;
const CRASH_WINDOW_MS = 180_000;

export class Server {
  state: State = { kind: "starting" };
  private readonly changed = new vscode.EventEmitter<State>();
  readonly onDidChangeState = this.changed.event;
  private session: Session | undefined;
  /** Says why the server is stopped, for as long as it is. */
  private notice: vscode.Disposable | undefined;
  private crashes: number[] = [];
  /** Starts and stops take turns, so that there are never two servers. */
  private queue = Promise.resolve();

  constructor(
    private readonly extension: string,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** The client, once any start that is under way has finished. */
  async client(): Promise<LanguageClient | undefined> {
    await this.queue;
    return this.state.kind === "running" ? this.state.client : undefined;
  }

  /** Like `client`, for a command: the user is told why nothing happens. */
  async clientForCommand(): Promise<LanguageClient | undefined> {
    const client = await this.client();
    if (this.state.kind === "stopped") this.report(this.state.reason, "Restart");
    return client;
  }

  restart(): Promise<void> {
    this.crashes = [];
    return this.enqueue(() => this.replaceSession());
  }

  stop(): Promise<void> {
    return this.enqueue(() => this.endSession());
  }

  private enqueue(job: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(job).catch((error: unknown) => {
      this.fail(error instanceof Error ? error.message : String(error), "Open Settings");
    });
    return this.queue;
  }

  private async endSession(): Promise<void> {
    const session = this.session;
    this.session = undefined;
    await session?.stop();
  }

  private async replaceSession(): Promise<void> {
    this.enter({ kind: "starting" });
    await this.endSession();
    const binary = await findBinary(this.extension, this.log);
    this.log.info(`Starting ${binary.version} from ${binary.path}`);
    const session = new Session(binary.path, this.log);
    this.session = session;
    void session.ended.then((how) => this.enqueue(() => this.recover(session, how)));
    if (await session.start()) this.enter({ kind: "running", binary, client: session.client });
  }

  private async recover(session: Session, how: string): Promise<void> {
    if (session !== this.session) return; // We ended it.
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < CRASH_WINDOW_MS), now];
    if (this.crashes.length < MAX_CRASHES) {
      this.log.warn(`The server crashed (${how}). Starting it again.`);
      await this.replaceSession();
    } else {
      await this.endSession();
      this.fail(
        `The server crashed ${MAX_CRASHES} times (${how}), so files are not being checked.`,
        "Restart",
      );
    }
  }

  private fail(reason: string, action: Action): void {
    this.log.error(reason);
    this.enter({ kind: "stopped", reason });
    this.report(reason, action);
  }

  private report(reason: string, action: Action): void {
    this.notice?.dispose();
    this.notice = showNotice(reason, action);
  }

  private enter(state: State): void {
    this.notice?.dispose();
    this.state = state;
    this.changed.fire(state);
  }
}
