// What the graph panel and its page say to each other.

/** What the panel draws. The page keeps it, so that it outlasts a reload of the window. */
export interface Subject {
  uri: string;
  inputSet?: string | undefined;
}

export type Drawing = { svg: string; css: string; inputSets: string[] } | { notice: string };

export type ToPage = Drawing & { subject: Subject };

/** Lines and columns count from 1, columns in Unicode characters. */
export type FromPage =
  | { kind: "ready" }
  | { kind: "reveal"; line: number; column: number }
  | { kind: "pick"; inputSet: string };
