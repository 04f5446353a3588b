// The server's own requests; see docs/server.md.
import { RequestType, RequestType0, type TextDocumentIdentifier } from "vscode-languageclient/node";

export interface Rule {
  name: string;
  severity: string;
  summary: string;
}

export const RulesRequest = new RequestType0<Rule[], void>("harnesslint/rules");
export const ExplainRequest = new RequestType<{ rule: string }, string, void>(
  "harnesslint/explain",
);
export const GraphRequest = new RequestType<
  { textDocument: TextDocumentIdentifier; inputSet?: string | undefined },
  { svg: string; inputSets?: string[] } | null,
  void
>("harnesslint/graph");
