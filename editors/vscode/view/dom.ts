// Making elements. Strings always become text, never markup.

import type { Decision, Location, ViewMessage } from "../src/protocol";

const editor = acquireVsCodeApi();

/** The number of `colour-N` classes in the style sheet. */
const COLOURS = 5;

type Child = Node | string | false | null;

export function send(message: ViewMessage): void {
  editor.postMessage(message);
}

export function html(
  tag: keyof HTMLElementTagNameMap,
  classes: string,
  ...children: Child[]
): HTMLElement {
  const element = document.createElement(tag);
  element.className = classes;
  element.append(...children.filter((child) => child !== false && child !== null));
  return element;
}

export function svg(
  tag: keyof SVGElementTagNameMap,
  attributes: Record<string, string | number>,
  ...children: (Node | string)[]
): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

/** Lets a click or Enter on the element go to a place, if there is one. */
export function leadTo<T extends HTMLElement | SVGElement>(
  element: T,
  location: Location | null,
): T {
  if (location) {
    const open = (event: Event) => {
      event.stopPropagation();
      send({ kind: "open", location });
    };
    element.classList.add("link");
    element.setAttribute("role", "link");
    element.tabIndex = 0;
    element.addEventListener("click", open);
    element.addEventListener("keydown", (event) => {
      if (event instanceof KeyboardEvent && event.key === "Enter") {
        open(event);
      }
    });
  }
  return element;
}

/** Gives an element its decision's colour. All of one decision light up together. */
export function belongTo<T extends HTMLElement | SVGElement>(
  element: T,
  index: number,
  decision: Decision,
): T {
  element.classList.add(decision.verdict === "none" ? "unmatched" : `colour-${index % COLOURS}`);
  element.dataset.decision = String(index);
  const light = (isLit: boolean) => () => {
    const parts = element.closest("article")?.querySelectorAll(`[data-decision="${index}"]`);
    parts?.forEach((part) => part.classList.toggle("lit", isLit));
  };
  element.addEventListener("pointerenter", light(true));
  element.addEventListener("pointerleave", light(false));
  return element;
}
