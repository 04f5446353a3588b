// The graph panel's page: shows the server's SVG and reports clicks on its units.
import type { FromPage, ToPage } from "../src/graphMessages";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

/** A wide picture shrinks to fit the panel this far, and then scrolls. */
const SMALLEST_SCALE = 0.7;

const editor = acquireVsCodeApi();
const main = document.getElementById("graph") as HTMLElement;
const sheet = new CSSStyleSheet();
document.adoptedStyleSheets = [sheet];
let shown = "";

function show(message: ToPage): void {
  if ("notice" in message) {
    shown = "";
    main.textContent = message.notice;
    return;
  }
  // Drawing the same picture again would lose the keyboard focus.
  if (message.svg === shown) return;
  shown = message.svg;
  sheet.replaceSync(message.css);
  const svg = new DOMParser().parseFromString(message.svg, "image/svg+xml").documentElement;
  svg.style.minWidth = `${Number(svg.getAttribute("width")) * SMALLEST_SCALE}px`;
  for (const unit of svg.querySelectorAll(".unit[data-line]")) {
    unit.setAttribute("tabindex", "0");
    unit.setAttribute("role", "link");
  }
  main.replaceChildren(svg);
}

function reveal({ target }: Event): void {
  const unit = target instanceof Element && target.closest<SVGElement>(".unit[data-line]");
  if (!unit) return;
  editor.postMessage({
    kind: "reveal",
    line: Number(unit.dataset.line),
    column: Number(unit.dataset.column),
  });
}

window.addEventListener("message", (event: MessageEvent<ToPage>) => {
  show(event.data);
});
main.addEventListener("click", reveal);
main.addEventListener("keyup", (event) => {
  if (event.key === "Enter") reveal(event);
});
editor.postMessage({ kind: "ready" });
