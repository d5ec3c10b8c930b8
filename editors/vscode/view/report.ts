// An explanation in words: the code, and each node's candidates in the order that LLVM tries them.

import type { Candidate, Decision, Explanation, Location } from "../src/protocol";
import { belongTo, html, leadTo } from "./dom";

const OUTCOMES = {
  wins: ["✓", "Wins"],
  possible: ["?", "Could win"],
  loses: ["·", "Matches, but loses"],
  fails: ["✗", "Fails"],
} as const;

/** Longer lists fold the candidates that fail. */
const MOST_CANDIDATES = 8;

/** The server marks code with backticks. */
export function prose(text: string): (Node | string)[] {
  return text.split("`").map((part, index) => (index % 2 === 0 ? part : html("code", "", part)));
}

function place(location: Location | null, word = ""): HTMLElement | null {
  if (!location) {
    return null;
  }
  const name = decodeURIComponent(location.uri.slice(location.uri.lastIndexOf("/") + 1));
  return leadTo(html("span", "place", `${word}${name}:${location.range.start.line + 1}`), location);
}

function row(candidate: Candidate): HTMLElement {
  const [symbol, meaning] = OUTCOMES[candidate.outcome];
  const mark = html("span", "mark", symbol);
  mark.title = meaning;
  const complexity = html("span", "complexity", `complexity ${candidate.complexity}`);
  complexity.title = "LLVM tries the highest first";
  const places = [
    place(candidate.location),
    place(candidate.defm, "from "),
    place(candidate.cpp, "by "),
  ];
  const source = html("div", "source", candidate.source);
  source.title = candidate.source;
  const element = html(
    "li",
    `candidate ${candidate.outcome}`,
    mark,
    html(
      "div",
      "",
      html(
        "div",
        "heading",
        html("span", "instruction", candidate.instruction),
        complexity,
        ...places,
      ),
      source,
      // The tick has said that already.
      candidate.reason !== "wins" && html("div", "", ...prose(candidate.reason)),
    ),
  );
  return leadTo(element, candidate.location);
}

/** The candidates in order. In a long list, each run of failures is folded. */
function candidateList(candidates: Candidate[]): HTMLElement {
  const runs: Candidate[][] = [];
  const isFolded = (candidate: Candidate | undefined) =>
    candidates.length > MOST_CANDIDATES && candidate?.outcome === "fails";
  for (const candidate of candidates) {
    const last = runs.at(-1);
    if (last && isFolded(last[0]) && isFolded(candidate)) {
      last.push(candidate);
    } else {
      runs.push([candidate]);
    }
  }
  const items = runs.flatMap((run) => {
    // Without a winner, the nearest misses are the answer.
    const shown = run.length < 3 ? run.length : runs.length === 1 ? MOST_CANDIDATES : 0;
    const [open, folded] = [run.slice(0, shown), run.slice(shown)];
    const summary = html("summary", "", `${folded.length} that fail`);
    const fold = html("li", "", html("details", "", summary, html("ol", "", ...folded.map(row))));
    return [...open.map(row), folded.length > 0 && fold];
  });
  return html("ol", "", ...items);
}

/** `heading` is what stands above all decisions. Nothing that it says is said again. */
function decisionSection(decision: Decision, index: number, heading: string): HTMLElement {
  const { omitted, summary } = decision;
  const isSummarized = decision.verdict === "none" && summary !== heading;
  const said = isSummarized || summary === heading ? summary : "";
  const remedies = decision.remedies.filter(({ features }) => !said.includes(`\`${features}\``));
  const section = html(
    "section",
    "decision",
    html("h2", "", decision.node),
    isSummarized && html("p", "", ...prose(summary)),
    candidateList(decision.candidates),
    omitted > 0 && html("p", "aside", `${omitted} more of other shapes or types`),
    ...decision.undecided.map(({ name, reason, likely, location }) => {
      const text = `Undecided: ${reason}. Settle it with \`@assume ${name}=${likely}\`. `;
      return html("p", "", ...prose(text), place(location));
    }),
    ...remedies.map((it) =>
      html("p", "", ...prose(`With \`${it.features}\`, ${it.instruction} matches.`)),
    ),
  );
  return belongTo(section, index, decision);
}

function codeListing({ code, decisions }: Explanation): HTMLElement {
  const lines = code.map(({ text, decision: index, custom_inserter }) => {
    const remark = custom_inserter && html("span", "aside", " ; has a custom inserter");
    const line = html("div", "line", text, remark);
    const decision = index === null ? undefined : decisions[index];
    return decision && index !== null
      ? leadTo(belongTo(line, index, decision), decision.location)
      : line;
  });
  return html("div", "code", ...lines);
}

export function report(explanation: Explanation): HTMLElement {
  return html(
    "div",
    "report",
    codeListing(explanation),
    ...explanation.notes.map((note) =>
      html("p", "", "Note: ", ...prose(note.text), " ", place(note.location)),
    ),
    ...explanation.decisions.map((it, index) => decisionSection(it, index, explanation.summary)),
  );
}
