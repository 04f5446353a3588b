// The graph panel's page: shows the server's SVG and reports clicks on its units and picks.
import type { FromPage, Subject, ToPage } from "../src/graphMessages";

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  setState(subject: Subject): void;
};

/** A wide picture shrinks to fit the panel this far, and then scrolls. */
const SMALLEST_SCALE = 0.7;

const editor = acquireVsCodeApi();
const main = document.getElementById("graph") as HTMLElement;
const picker = document.getElementById("picker") as HTMLElement;
const select = picker.querySelector("select") as HTMLSelectElement;
const sheet = new CSSStyleSheet();
document.adoptedStyleSheets = [sheet];
let shown = "";

function offer(inputSets: string[], picked = ""): void {
  picker.hidden = inputSets.length === 0;
  const values = ["", ...inputSets];
  // Replacing the options would close the list while the user is in it.
  if (String(Array.from(select.options, ({ value }) => value)) !== String(values))
    select.replaceChildren(...values.map((value) => new Option(value || "(none)", value)));
  select.value = inputSets.includes(picked) ? picked : "";
}

function show(message: ToPage): void {
  editor.setState(message.subject);
  offer("notice" in message ? [] : message.inputSets, message.subject.inputSet);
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
select.addEventListener("change", () => {
  editor.postMessage({ kind: "pick", inputSet: select.value });
});
main.addEventListener("click", reveal);
main.addEventListener("keyup", (event) => {
  if (event.key === "Enter") reveal(event);
});
editor.postMessage({ kind: "ready" });
