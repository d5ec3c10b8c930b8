// The selection view's page. It shows whatever state the extension sends.

import type { Explanation, ViewState } from "../src/protocol";
import { html, leadTo, send } from "./dom";
import { drawGraph } from "./graph";
import { prose, report } from "./report";
import "./style.css";

function article(explanation: Explanation): HTMLElement {
  const { verdict, summary, question, target, subtarget, location, nodes } = explanation;
  const header = html(
    "header",
    "",
    html("h1", "", html("span", `verdict ${verdict}`, verdict), ...prose(summary)),
    leadTo(html("div", "question", question), location),
    html("div", "question target", `${target}, ${subtarget || "default subtarget"}`),
  );
  const graph =
    drawGraph(explanation) ?? (nodes.length > 0 && `${nodes.length} nodes are too many to draw.`);
  const figure = graph !== false && html("figure", "", graph);
  return html("article", "", header, html("div", "columns", figure, report(explanation)));
}

const alert = html("p", "problem");
alert.setAttribute("role", "alert");
const main = html("main", "");
document.body.append(alert, main);

let drawn = "";
window.addEventListener(
  "message",
  ({ data: { explanations, problem, isWaiting } }: MessageEvent<ViewState>) => {
    // A line that comes and goes with each edit would make the page jump.
    alert.replaceChildren(...(problem === undefined || isWaiting ? [] : prose(problem)));
    main.classList.toggle("outdated", problem !== undefined);
    // Drawing the same again would close what the user has unfolded.
    const wanted = JSON.stringify(explanations);
    if (wanted !== drawn) {
      drawn = wanted;
      main.replaceChildren(...explanations.map(article));
    }
  },
);
send({ kind: "ready" });
