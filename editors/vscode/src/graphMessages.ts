// What the graph panel and its page say to each other.

export type ToPage = { svg: string; css: string } | { notice: string };

/** Lines and columns count from 1, columns in Unicode characters. */
export type FromPage = { kind: "ready" } | { kind: "reveal"; line: number; column: number };
