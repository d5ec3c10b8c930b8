// The TextMate grammar, with a stand-in for C++ whose constructs never end by themselves.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const CPP = JSON.stringify({
  scopeName: "source.cpp",
  patterns: [
    { match: "\\breturn\\b", name: "keyword.control.cpp" },
    { begin: "'", end: "'", name: "string.cpp" },
  ],
});

const registry = new Registry({
  onigLib: readFile(require.resolve("vscode-oniguruma/release/onig.wasm"))
    .then((bytes) => loadWASM(bytes))
    .then(() => ({ createOnigScanner, createOnigString })),
  async loadGrammar(scope) {
    const path = "syntaxes/tablegen.tmLanguage.json";
    return parseRawGrammar(scope === "source.cpp" ? CPP : await readFile(path, "utf8"), path);
  },
});

/** Checks the innermost scope at the first occurrence of each text. */
async function check(lines: string[], expected: Record<string, string>): Promise<void> {
  const grammar = await registry.loadGrammar("source.tablegen");
  assert(grammar);
  let state = INITIAL;
  const actual: Record<string, string | undefined> = {};
  for (const line of lines) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    for (const text of Object.keys(expected).filter((it) => line.includes(it))) {
      const token = tokens.find((it) => it.endIndex > line.indexOf(text));
      actual[text] ??= token?.scopes.at(-1)?.replace(/\.tablegen$/, "");
    }
  }
  assert.deepEqual(actual, expected);
}

test("statements and values", () =>
  check(["#ifdef X", 'def 3DNow : Base<0x1F, !add(n, -2), "a\\n", (ops $dst, 4x)>;'], {
    "#ifdef": "keyword.control.directive",
    "3DNow": "variable.other.constant",
    Base: "entity.name.type.class",
    "0x1F": "constant.numeric",
    "!add": "support.function",
    "-2": "constant.numeric",
    "\\n": "constant.character.escape",
    $dst: "variable.parameter",
    "4x": "source",
  }));

test("block comments nest", () =>
  check(["/* a /* b */ still */ let"], { still: "comment.block", let: "keyword.control" }));

test("C++ on one line ends with its block", () =>
  check(["[{ return 'x }], true"], { return: "keyword.control.cpp", true: "constant.language" }));

test("C++ on several lines ends with its block", () =>
  check(["[{", "  return it's", "  open", "  last }]; let"], {
    return: "keyword.control.cpp",
    open: "string.cpp",
    last: "meta.embedded.block.cpp",
    let: "keyword.control",
  }));

test("a description is not C++", () =>
  check(["let description = [{", "We return", "}]; true"], {
    return: "string.quoted.other",
    true: "constant.language",
  }));

test("a sample goes on until its parentheses close", () =>
  check(["// @sample (add i32:$a,", "//   (mul $b, 2)) => MAC // why", "// prose"], {
    "@sample": "keyword.control.sample",
    i32: "entity.name.type",
    mul: "entity.name.function.node",
    "=>": "keyword.operator.expectation",
    why: "comment.line.double-slash",
    prose: "comment.line.double-slash",
  }));

test("an unclosed sample ends with its comment, or at the next sample", () =>
  check(["// @sample (add (mul", "// @assume a=true", "// @sample (sub", "def A;"], {
    "@assume": "keyword.control.sample",
    def: "storage.type",
  }));

test("an unclosed sample leaves the next comment alone", () =>
  check(["// @sample (add $a", "// Wider (by 2) than that."], {
    Wider: "comment.line.double-slash",
  }));
