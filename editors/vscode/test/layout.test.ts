// The places of the selection view's nodes and edges, on random DAGs.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { DagNode } from "../src/protocol";
import { arrange, type Box, type Layout, type Point } from "../view/layout";

/** A tree with random covers. With `sharing`, some operands are nodes that exist already. */
function randomDag(seed: number, sharing: boolean): Layout {
  let state = seed * 7919;
  const below = (limit: number) => (state = (state * 48271) % 2147483647) % limit;
  const [nodes, owners, captions] = [[] as DagNode[], new Map<number, number>(), ["ROOT"]];
  const grow = (depth: number, cover: number): number => {
    const operands = Array.from({ length: depth > 3 ? 0 : 1 + below(3) }, () => {
      const isShared = sharing && nodes.length > 0 && below(4) === 0;
      const own = () => (below(2) === 0 ? cover : captions.push("I".repeat(below(20))) - 1);
      const node = isShared ? below(nodes.length) : grow(depth + 1 + below(2), own());
      return { node, result: 0, kind: "value" as const };
    });
    const id = nodes.length;
    nodes.push({ id, label: "n".repeat(1 + below(12)), types: ["i32"], operands });
    if (operands.length > 0 || below(2) === 0) {
      owners.set(id, cover);
    }
    return id;
  };
  grow(0, 0);
  return arrange(nodes, owners, captions);
}

function overlap(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** Where a line through the points is at a height. */
function xAt(points: Point[], y: number): number | undefined {
  const index = points.findIndex((point) => point.y > y);
  const [from, to] = [points[index - 1], points[index]];
  return from && to && from.x + ((to.x - from.x) * (y - from.y)) / (to.y - from.y);
}

test("in a tree, no two edges cross, so operands keep their order", () => {
  for (let seed = 1; seed <= 60; seed++) {
    const { edges, height } = randomDag(seed, false);
    const sides = new Map<string, number>();
    for (let y = 0.5; y < height; y += 4) {
      const places = edges.map(({ points }) => xAt(points, y));
      places.forEach((a, first) => {
        places.slice(0, first).forEach((b, second) => {
          if (a !== undefined && b !== undefined) {
            const [pair, side] = [`${first} ${second}`, Math.sign(a - b)];
            assert.equal(side, sides.get(pair) ?? side, `seed ${seed}, edges ${pair}`);
            sides.set(pair, side);
          }
        });
      });
    }
    assert(edges.length < 2 || edges.every(({ index }) => index === 0) || sides.size > 0);
  }
});

test("in a DAG, every operand has an edge in its order, and no nodes or covers overlap", () => {
  for (let seed = 1; seed <= 60; seed++) {
    const { nodes, covers, edges } = randomDag(seed, true);
    for (const { operands } of nodes.keys()) {
      const ports = operands.map(
        (operand) => edges.find((edge) => edge.operand === operand)?.points[0]?.x ?? NaN,
      );
      assert(
        ports.every((x, index) => x > (ports[index - 1] ?? 0)),
        `seed ${seed}`,
      );
    }
    for (const boxes of [[...nodes.values()], [...covers.values()]]) {
      assert(!boxes.some((a) => boxes.some((b) => a !== b && overlap(a, b))), `seed ${seed}`);
    }
  }
});
