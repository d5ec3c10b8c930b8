// Draws a DAG with its root on top, and shades together the nodes that one pattern covers.

import type { DagNode, Decision, Explanation } from "../src/protocol";
import { belongTo, leadTo, svg } from "./dom";
import { arrange, type Box, type Edge, type Point } from "./layout";

/** Beyond this, layout takes seconds and the picture cannot be read. */
const MOST_NODES = 400;

function caption({ instruction, verdict }: Decision): string {
  if (verdict === "none") {
    return "no pattern";
  }
  return (instruction ?? "no instruction") + (verdict === "conditional" ? "?" : "");
}

/** The index of the decision that shades each node. A shared node goes to the one it is the root of. */
function owners(decisions: Decision[]): Map<number, number> {
  const owners = new Map<number, number>();
  decisions.forEach(({ covers }, index) => {
    covers.forEach((id, position) => {
      if (position === 0 || !owners.has(id)) {
        owners.set(id, index);
      }
    });
  });
  return owners;
}

/** A curve through the points that leaves and reaches each of them vertically. */
function curve(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const from = points[index - 1];
    return from
      ? `C${from.x},${(from.y + y) / 2} ${x},${(from.y + y) / 2} ${x},${y}`
      : `M${x},${y}`;
  });
  return steps.join(" ");
}

function drawEdge({ operand, index, points }: Edge): SVGElement {
  const title = svg("title", {}, `Operand ${index}: result ${operand.result} (${operand.kind})`);
  return svg("path", { class: `edge ${operand.kind}`, d: curve(points) }, title);
}

function drawNode(node: DagNode, { x, y, width, height }: Box): SVGElement {
  const middle = x + width / 2;
  return svg(
    "g",
    { class: "node" },
    svg("rect", { x, y, width, height, rx: 4 }),
    svg("text", { x: middle, y: y + (node.types.length > 0 ? 15 : 22) }, node.label),
    svg("text", { x: middle, y: y + 29, class: "types" }, node.types.join(", ")),
  );
}

/** Undefined if the graph is empty or too large. */
export function drawGraph(explanation: Explanation): SVGElement | undefined {
  const { nodes, decisions } = explanation;
  if (nodes.length === 0 || nodes.length > MOST_NODES) {
    return undefined;
  }
  const owner = owners(decisions);
  const layout = arrange(nodes, owner, decisions.map(caption));
  const tie = (element: SVGElement, index: number | undefined) => {
    const decision = index === undefined ? undefined : decisions[index];
    return decision && index !== undefined
      ? leadTo(belongTo(element, index, decision), decision.location)
      : element;
  };
  const shades: SVGElement[] = [];
  const captions: SVGElement[] = [];
  decisions.forEach((decision, index) => {
    const cover = layout.covers.get(index);
    if (cover) {
      const { x, y, width, height } = cover;
      const title = svg("title", {}, decision.summary);
      shades.push(
        tie(
          svg("rect", { class: `cover ${decision.verdict}`, x, y, width, height, rx: 8 }, title),
          index,
        ),
      );
      const middle = x + width / 2;
      captions.push(svg("text", { class: "caption", x: middle, y: y + 15 }, caption(decision)));
    }
  });
  const { width, height } = layout;
  return svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "aria-label": explanation.question },
    ...shades,
    ...layout.edges.map(drawEdge),
    ...captions,
    ...[...layout.nodes].map(([node, box]) => tie(drawNode(node, box), owner.get(node.id))),
  );
}
