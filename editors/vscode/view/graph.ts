// Draws a DAG with its root on top, and shades together the nodes that one pattern covers.

import {
  type EdgeLabel,
  Graph,
  type GraphLabel,
  layout,
  type NodeLabel,
  type Point,
} from "@dagrejs/dagre";
import type { DagNode, Decision, Explanation } from "../src/protocol";
import { belongTo, leadTo, svg } from "./dom";

/** Of the monospaced text, whose size the style sheet fixes. */
const CHARACTER_WIDTH = 7.3;
const NODE_HEIGHT = 36;
const NODE_PADDING = 18;
const CAPTION_HEIGHT = 10;

/** Beyond this, layout takes seconds and the picture cannot be read. */
const MOST_NODES = 400;

type Layout = Graph<GraphLabel, NodeLabel, EdgeLabel>;

const coverKey = (index: number) => `cover${index}`;
const nodeKey = (id: number) => `node${id}`;

function caption({ instruction, verdict }: Decision): string {
  if (verdict === "none") {
    return "no pattern";
  }
  return (instruction ?? "no instruction") + (verdict === "conditional" ? "?" : "");
}

function nodeWidth({ label, types }: DagNode): number {
  return Math.max(label.length, types.join(", ").length, 2) * CHARACTER_WIDTH + NODE_PADDING;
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

function arrange({ nodes, decisions }: Explanation, owners: Map<number, number>): Layout {
  const graph: Layout = new Graph({ compound: true, multigraph: true });
  graph.setGraph({ nodesep: 12, edgesep: 8, ranksep: 24, marginx: 4, marginy: 4 });
  // Users first, so that the first order that is tried has operands from left to right.
  for (const node of nodes.toReversed()) {
    const owner = owners.get(node.id);
    const decision = owner === undefined ? undefined : decisions[owner];
    const size = { width: nodeWidth(node), height: NODE_HEIGHT };
    // A cover only encloses its nodes, so its root makes room for the caption.
    if (decision?.covers[0] === node.id) {
      size.width = Math.max(size.width, caption(decision).length * CHARACTER_WIDTH);
      size.height += CAPTION_HEIGHT;
    }
    graph.setNode(nodeKey(node.id), size);
    if (owner !== undefined) {
      graph.setNode(coverKey(owner), { width: 0, height: 0 });
      graph.setParent(nodeKey(node.id), coverKey(owner));
    }
  }
  for (const node of nodes.toReversed()) {
    node.operands.forEach((operand, index) => {
      graph.setEdge(nodeKey(node.id), nodeKey(operand.node), {}, String(index));
    });
  }
  layout(graph);
  if (isBackwards(graph, nodes)) {
    mirror(graph);
  }
  return graph;
}

/** The layout only avoids crossings, so it may as well put first operands on the right. */
function isBackwards(graph: Layout, nodes: DagNode[]): boolean {
  const steps = nodes.flatMap(({ operands }) => {
    const places = operands.map((operand) => box(graph, nodeKey(operand.node)).middle);
    return places.map((x, index) => Math.sign(x - (places[index - 1] ?? x)));
  });
  return steps.reduce((sum, step) => sum + step, 0) < 0;
}

function mirror(graph: Layout): void {
  const { width = 0 } = graph.graph();
  const bends = graph.edges().flatMap((edge) => graph.edge(edge).points ?? []);
  for (const point of [...graph.nodes().map((key) => graph.node(key)), ...bends]) {
    point.x = width - (point.x ?? 0);
  }
}

function box(graph: Layout, key: string) {
  const { x = 0, y = 0, width, height } = graph.node(key);
  return { x: x - width / 2, y: y - height / 2, width, height, middle: x };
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

/** Operands leave a node from left to right, so that their order can be seen. */
function drawEdges(graph: Layout, node: DagNode): SVGElement[] {
  const from = box(graph, nodeKey(node.id));
  const width = nodeWidth(node);
  return node.operands.map((operand, index) => {
    const target = nodeKey(operand.node);
    const to = box(graph, target);
    const cover = graph.parent(target);
    // An edge to the root of a cover ends on its border, clear of the caption.
    const top = cover !== undefined && to.height > NODE_HEIGHT ? box(graph, cover).y : to.y;
    const x = from.middle + width * ((index + 0.5) / node.operands.length - 0.5);
    const { points = [] } = graph.edge(nodeKey(node.id), target, String(index));
    const path = curve([
      { x, y: from.y + from.height },
      ...points.slice(2, -2),
      { x: to.middle, y: top },
    ]);
    const title = svg("title", {}, `Operand ${index}: result ${operand.result} (${operand.kind})`);
    return svg("path", { class: `edge ${operand.kind}`, d: path }, title);
  });
}

function drawNode(graph: Layout, node: DagNode): SVGElement {
  const { y: top, height, middle } = box(graph, nodeKey(node.id));
  const y = top + height - NODE_HEIGHT;
  const width = nodeWidth(node);
  return svg(
    "g",
    { class: "node" },
    svg("rect", { x: middle - width / 2, y, width, height: NODE_HEIGHT, rx: 4 }),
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
  const graph = arrange(explanation, owner);
  const tie = (element: SVGElement, index: number | undefined) => {
    const decision = index === undefined ? undefined : decisions[index];
    return decision && index !== undefined
      ? leadTo(belongTo(element, index, decision), decision.location)
      : element;
  };
  const shades: SVGElement[] = [];
  const captions: SVGElement[] = [];
  decisions.forEach((decision, index) => {
    if (graph.hasNode(coverKey(index))) {
      const { x, y, width, height } = box(graph, coverKey(index));
      const title = svg("title", {}, decision.summary);
      shades.push(
        tie(
          svg("rect", { class: `cover ${decision.verdict}`, x, y, width, height, rx: 8 }, title),
          index,
        ),
      );
      const [root] = decision.covers;
      const { middle } = box(graph, root === undefined ? coverKey(index) : nodeKey(root));
      captions.push(svg("text", { class: "caption", x: middle, y: y + 15 }, caption(decision)));
    }
  });
  const { width = 0, height = 0 } = graph.graph();
  return svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "aria-label": explanation.question },
    ...shades,
    ...nodes.flatMap((node) => drawEdges(graph, node)),
    ...captions,
    ...nodes.map((node) => tie(drawNode(graph, node), owner.get(node.id))),
  );
}
