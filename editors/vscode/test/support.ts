import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const FIXTURES = path.resolve(import.meta.dirname, "../../../tests/clients");

/** Long enough for a busy machine. Only a failing test ever waits this long. */
export const PATIENCE_MS = 60_000;

export function required(name: string): string {
  const value = process.env[name];
  if (!value)
    throw new Error(`${name} is not set. Run these tests with scripts/test-clients vscode.`);
  return value;
}

/** Repeats `attempt` until it stops throwing. */
export async function eventually<T>(attempt: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}
