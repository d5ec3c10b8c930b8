// The types of docs/protocol.md, and the messages to and from the selection view.

export interface Position {
  line: number;
  character: number;
}

export interface Location {
  uri: string;
  range: { start: Position; end: Position };
}

export interface Status {
  uri: string;
  version: number;
  root: string;
  state: "loading" | "evaluating" | "checking" | "ready";
  subtarget: string | null;
  llvmVersion: number | null;
  includeFolders: string[];
  macros: string[];
}

export interface Subtargets {
  processors: string[];
  features: { name: string; description: string | null }[];
}

export interface Targets {
  roots: string[];
  sure: boolean;
}

export interface Coverage {
  location: Location;
  patterns: number;
  selected: number;
}

export type Verdict = "selected" | "conditional" | "none";

export interface Explanation {
  verdict: Verdict;
  summary: string;
  question: string;
  target: string;
  subtarget: string;
  location: Location | null;
  code: { text: string; decision: number | null; custom_inserter: boolean }[];
  nodes: DagNode[];
  decisions: Decision[];
  notes: { text: string; location: Location | null }[];
}

export interface DagNode {
  id: number;
  label: string;
  types: string[];
  operands: { node: number; result: number; kind: "value" | "chain" | "glue" }[];
}

export interface Decision {
  node: string;
  verdict: Verdict;
  summary: string;
  instruction: string | null;
  location: Location | null;
  covers: number[];
  undecided: { name: string; reason: string; likely: boolean; location: Location | null }[];
  remedies: { features: string; instruction: string }[];
  candidates: Candidate[];
  omitted: number;
}

export interface Candidate {
  instruction: string;
  source: string;
  complexity: number;
  outcome: "wins" | "possible" | "loses" | "fails";
  reason: string;
  location: Location | null;
  defm: Location | null;
  cpp: Location | null;
}

/** Each request's parameters, apart from `textDocument`, and its result. */
export interface Requests {
  "tdls/roots": [object, string[]];
  "tdls/setRoot": [{ root: string | null }, Status | null];
  "tdls/subtargets": [object, Subtargets | null];
  "tdls/setSubtarget": [{ subtarget: string | null }, Status | null];
  "tdls/expansion": [{ position: Position }, { title: string; text: string } | null];
  "tdls/explainSelection": [{ position: Position }, Explanation | null];
  "tdls/select": [{ text: string }, Explanation[] | null];
  "tdls/selectIr": [{ text: string; line: number }, Explanation[] | null];
  "tdls/subtargetAt": [{ position: Position }, { subtarget: string; isWritten: boolean } | null];
  "tdls/definitionOfName": [{ name: string }, Location | null];
  "tdls/diff": [object, { markdown: string }];
  "tdls/coverage": [object, Coverage[] | null];
}

/** The argument that a code lens gives to its command. */
export interface LensArgument {
  textDocument: { uri: string };
  position: Position;
}

/** What the view shows. With a `problem`, the explanations are the last good ones. */
export interface ViewState {
  explanations: Explanation[];
  problem?: string;
  /** The problem is only that the next answer has not come yet. */
  isWaiting?: boolean;
}

export type ViewMessage = { kind: "ready" } | { kind: "open"; location: Location };
