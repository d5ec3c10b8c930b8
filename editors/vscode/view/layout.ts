// Places a DAG so that operands lie from left to right in their order.
//
// The nodes that one pattern covers are set as a tree in a box, with a lane to its bottom for each
// operand that lies outside. Only the boxes go to dagre, whose own clusters would be reordered.

import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import type { DagNode } from "../src/protocol";

/** Of the monospaced text, whose size the style sheet fixes. */
const CHARACTER_WIDTH = 7.3;
const NODE_HEIGHT = 36;
const NODE_PADDING = 18;
const ROW_GAP = 20;
const COLUMN_GAP = 10;
const LANE_WIDTH = 14;
const CAPTION_HEIGHT = 22;
const COVER_PADDING = 8;

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Edge {
  operand: DagNode["operands"][number];
  index: number;
  points: Point[];
}

export interface Layout {
  width: number;
  height: number;
  nodes: Map<DagNode, Box>;
  covers: Map<number, Box>;
  edges: Edge[];
}

/** A cover, or a node that none has. Until the boxes are placed, its parts count from its corner. */
interface Group {
  key: string;
  cover: number | undefined;
  box: Box;
  nodes: Map<DagNode, Box>;
  /** From left to right, each as far as it runs inside the group. */
  edges: Edge[];
}

function nodeWidth({ label, types }: DagNode): number {
  return Math.max(label.length, types.join(", ").length, 2) * CHARACTER_WIDTH + NODE_PADDING;
}

function shift(points: Iterable<Point>, x: number, y: number): void {
  for (const point of points) {
    point.x += x;
    point.y += y;
  }
}

/** Sets a node above those of its operands that are `unplaced`, from x = 0. */
function setTree(node: DagNode, y: number, unplaced: Map<number, DagNode>) {
  unplaced.delete(node.id);
  const box = { x: 0, y, width: nodeWidth(node), height: NODE_HEIGHT };
  const [nodes, edges] = [new Map([[node, box]]), [] as Edge[]];
  const below = y + NODE_HEIGHT + ROW_GAP;
  let width = 0;
  const own = node.operands.map((operand, index) => {
    const child = unplaced.get(operand.node);
    const edge: Edge = { operand, index, points: [] };
    edges.push(edge);
    if (child) {
      const tree = setTree(child, below, unplaced);
      shift([...tree.nodes.values(), ...tree.edges.flatMap((it) => it.points)], width, 0);
      tree.nodes.forEach((box, node) => nodes.set(node, box));
      edges.push(...tree.edges);
      width += tree.width;
    } else {
      edge.points.push({ x: width + LANE_WIDTH / 2, y: below });
      width += LANE_WIDTH;
    }
    return edge;
  });
  const whole = Math.max(width, box.width + COLUMN_GAP);
  shift([...nodes.values(), ...edges.flatMap((it) => it.points)], (whole - width) / 2, 0);
  box.x = (whole - box.width) / 2;
  own.forEach((edge, index) => {
    const port = { x: box.x + (box.width * (index + 0.5)) / own.length, y: y + NODE_HEIGHT };
    // With no node below, an edge needs no lane.
    edge.points = nodes.size === 1 ? [port] : [port, ...edge.points];
  });
  return { width: whole, nodes, edges };
}

/** `members` has users before their operands. */
function setGroup(key: string, members: DagNode[], cover?: number, caption = ""): Group {
  const [top, padding] = cover === undefined ? [0, 0] : [CAPTION_HEIGHT, COVER_PADDING];
  const unplaced = new Map(members.map((node) => [node.id, node]));
  const [nodes, edges] = [new Map<DagNode, Box>(), [] as Edge[]];
  const parts = (it: Pick<Group, "nodes" | "edges">) => [
    ...it.nodes.values(),
    ...it.edges.flatMap((edge) => edge.points),
  ];
  let inner = 0;
  for (const node of unplaced.values()) {
    const tree = setTree(node, top, unplaced);
    shift(parts(tree), inner, 0);
    tree.nodes.forEach((box, node) => nodes.set(node, box));
    edges.push(...tree.edges);
    inner += tree.width;
  }
  const width = Math.max(inner, caption.length * CHARACTER_WIDTH + padding) + padding;
  const height = Math.max(...[...nodes.values()].map(({ y }) => y)) + NODE_HEIGHT + padding;
  shift(parts({ nodes, edges }), (width - inner) / 2, 0);
  return { key, cover, box: { x: 0, y: 0, width, height }, nodes, edges };
}

/**
 * @param nodes Each after its operands.
 * @param owners The cover of each node that has one, by its id.
 * @param captions Of the covers.
 */
export function arrange(nodes: DagNode[], owners: Map<number, number>, captions: string[]): Layout {
  const members = new Map<string, { cover: number | undefined; nodes: DagNode[] }>();
  for (const node of nodes.toReversed()) {
    const cover = owners.get(node.id);
    const key = cover === undefined ? `node${node.id}` : `cover${cover}`;
    members.set(key, { cover, nodes: [...(members.get(key)?.nodes ?? []), node] });
  }
  const groups = [...members].map(([key, { cover, nodes }]) =>
    setGroup(key, nodes, cover, cover === undefined ? "" : captions[cover]),
  );
  const homes = new Map(
    groups.flatMap((group) => [...group.nodes].map(([{ id }, box]) => [id, { group, box }])),
  );
  const links = groups.flatMap((from) =>
    from.edges.flatMap((edge, index) => {
      const to = homes.get(edge.operand.node);
      return to ? [{ from, edge, to: to.group, end: to.box, name: String(index) }] : [];
    }),
  );

  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ nodesep: 8, edgesep: 8, ranksep: 28, marginx: 4, marginy: 4 });
  for (const { key, box } of groups) {
    graph.setNode(key, { width: box.width, height: box.height });
  }
  for (const { from, to, name } of links.filter((it) => it.from !== it.to)) {
    graph.setEdge(from.key, to.key, {}, name);
  }
  // This keeps the order of a walk from the roots, at the price of some crossings.
  layout(graph, { disableOptimalOrderHeuristic: true });

  // dagre centres the boxes of a row, and an edge must not cut the corner of a taller one.
  const rows = new Map<number, number>();
  for (const { key, box } of groups) {
    const { y = 0 } = graph.node(key);
    rows.set(y, Math.max(rows.get(y) ?? 0, box.height));
  }
  const bottoms = new Map<Group, number>();
  for (const group of groups) {
    const { x = 0, y = 0 } = graph.node(group.key);
    const half = (rows.get(y) ?? 0) / 2;
    const parts = [group.box, ...group.nodes.values(), ...group.edges.flatMap((it) => it.points)];
    shift(parts, x - group.box.width / 2, y - half);
    bottoms.set(group, y + half);
  }
  for (const { from, edge, to, end, name } of links) {
    const target = { x: end.x + end.width / 2, y: end.y };
    const [port = target, lane = port] = edge.points;
    if (from === to) {
      edge.points = [port, target];
      continue;
    }
    const bends = (graph.edge(from.key, to.key, name).points ?? []).flatMap(({ x, y }, at, all) => {
      const height = at > 1 && at < all.length - 2 ? rows.get(y) : undefined;
      return height ? [-0.5, 0.5].map((side) => ({ x, y: y + side * height })) : [];
    });
    // An edge to the top of a cover ends on its border, clear of the caption.
    const isAtTop = end.y <= to.box.y + CAPTION_HEIGHT;
    const entry = { x: target.x, y: to.box.y };
    const exit = { x: lane.x, y: bottoms.get(from) ?? lane.y };
    edge.points.push(exit, ...bends, entry, ...(isAtTop ? [] : [target]));
  }
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    nodes: new Map(groups.flatMap((group) => [...group.nodes])),
    covers: new Map(
      groups.flatMap(({ cover, box }) => (cover === undefined ? [] : [[cover, box]])),
    ),
    edges: links.map(({ edge }) => edge),
  };
}
