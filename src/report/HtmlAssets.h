// The style sheet and the script that every HTML page has.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace lanewise::report {

constexpr llvm::StringLiteral pageStyle = R"css(
:root {
  color-scheme: light dark;
  --page: #f4f5f7; --card: #fff; --ink: #1d2430; --faint: #667080; --rule: #dfe3e9;
  --green: #1a7a41; --blue: #1766c2; --violet: #7546c9; --amber: #946000; --red: #c62f3e;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #101318; --card: #191d25; --ink: #dfe4ec; --faint: #8f99a8; --rule: #2b313d;
    --green: #5fcf8a; --blue: #6cb1ff; --violet: #bb9bff; --amber: #edb84d; --red: #ff7f88;
  }
}
.plain { --hue: transparent; }
.dispatch { --hue: var(--green); }
.work-group { --hue: var(--blue); }
.subgroup { --hue: var(--violet); }
.strided { --hue: var(--amber); }
.divergent { --hue: var(--red); }
.comment { color: var(--faint); }
.keyword { color: var(--violet); }
.type { color: var(--blue); }
.literal { color: var(--green); }

* { box-sizing: border-box; }
body {
  max-width: 1240px; margin: 0 auto; padding: 18px 22px;
  background: var(--page); color: var(--ink); font: 14px/1.5 system-ui, sans-serif;
  overflow-wrap: anywhere;
}
h1, h2, h3, p, dl, dd, ol { margin: 0; padding: 0; }
h1 { font-size: 18px; }
h2, h3, code, .number { font-family: ui-monospace, "DejaVu Sans Mono", Menlo, Consolas, monospace; }
code { font-size: 13px; white-space: pre-wrap; tab-size: 4; }
button { border: 0; background: none; font: inherit; cursor: pointer; }
header { display: flex; flex-wrap: wrap; gap: 6px 24px; align-items: center; justify-content: space-between; }
.legend { color: var(--faint); font-size: 12px; }
.legend span { margin-left: 14px; }
.legend b, .note {
  padding: 1px 8px; border-radius: 10px; font-size: 12px; font-weight: 500;
  color: var(--hue); background: color-mix(in srgb, var(--hue) 13%, var(--card));
}

section {
  margin-top: 14px; padding-bottom: 10px; overflow: hidden;
  background: var(--card); border: 1px solid var(--rule); border-radius: 10px;
}
section header { padding: 10px 16px; border-bottom: 1px solid var(--rule); }
h2 { font-size: 16px; }
h2 small { color: var(--faint); font-weight: 400; }
h3 { padding: 10px 16px 4px; color: var(--faint); font-size: 11px; font-weight: 400; }
dl { display: flex; flex-wrap: wrap; gap: 4px 24px; font-size: 12px; }
dt { color: var(--faint); font-size: 10px; letter-spacing: .06em; text-transform: uppercase; }

.line {
  display: grid; grid-template-columns: 48px 150px minmax(0, 1fr) fit-content(45%);
  align-items: baseline; min-height: 22px; line-height: 22px; border-left: 3px solid var(--hue);
  background: color-mix(in srgb, var(--hue) 5%, var(--card)); scroll-margin-top: 30vh;
}
.line:not(.plain) { cursor: pointer; }
.line:not(.plain):hover, .line.cause { background: color-mix(in srgb, var(--hue) 14%, var(--card)); }
.line > code { grid-column: 3; }
.number { padding-right: 12px; color: var(--faint); font-size: 12px; text-align: right; }
.cause .number { color: var(--ink); font-weight: 700; }
.mark { padding: 0; color: var(--hue); font-size: 12px; font-weight: 600; text-align: left; }
.mark small { font-size: inherit; font-weight: 400; }
.notes { display: flex; flex-wrap: wrap; gap: 2px 4px; justify-content: end; padding: 0 10px; }
.note {
  margin: 1px 0; line-height: 16px; text-align: left;
  box-shadow: inset 0 0 0 1px color-mix(in srgb, var(--hue) 30%, var(--card));
}
.note[aria-expanded="true"] { box-shadow: 0 0 0 1px var(--hue); }

.why {
  margin: 6px 16px 8px 51px; padding: 10px 14px; border-radius: 8px; background: var(--card);
  border: 1px solid color-mix(in srgb, var(--hue) 45%, var(--card)); box-shadow: 0 3px 12px #0001;
}
.why > p { color: var(--hue); font-weight: 600; }
.why ol { list-style: none; counter-reset: step; }
.why li {
  display: grid; grid-template-columns: 26px minmax(0, 1fr) auto minmax(0, .8fr);
  align-items: baseline; margin-top: 5px; font-size: 13px;
}
.why li::before {
  counter-increment: step; content: counter(step); justify-self: start; min-width: 18px;
  border-radius: 9px; font-size: 11px; line-height: 18px; text-align: center;
  color: var(--hue); background: color-mix(in srgb, var(--hue) 13%, var(--card));
}
.why li:last-child::before { color: var(--card); background: var(--hue); }
.where { min-width: 76px; padding: 0 10px; color: var(--faint); font-size: 12px; text-align: right; }
.why code { font-size: 12px; }

@media (max-width: 760px) {
  body { padding: 10px; }
  .line { grid-template-columns: 38px 78px minmax(0, 1fr); }
  .line > code { padding: 2px 4px 2px 3ch; font-size: 12px; line-height: 18px; text-indent: -3ch; }
  .mark { line-height: 16px; }
  .mark small { display: block; }
  .notes { grid-column: 3; justify-content: start; }
  .why { margin-left: 12px; }
  .why li { grid-template-columns: 26px auto minmax(0, 1fr); }
  .why li p { grid-column: 2 / 4; }
  .where { grid-column: 2; min-width: 0; padding-left: 0; }
}
)css";

constexpr llvm::StringLiteral pageScript = R"js(
"use strict";
let opened = null;

function closeChain() {
  document.querySelector(".why")?.remove();
  for (const line of document.querySelectorAll(".cause")) line.classList.remove("cause");
  opened?.setAttribute("aria-expanded", "false");
  opened = null;
}

function openChain(button) {
  const line = button.closest(".line");
  const steps = line.closest("section").querySelector("template").content.children;
  const panel = document.createElement("div");
  panel.className = "why " + button.classList[1];
  panel.appendChild(document.createElement("p")).textContent = button.title;
  const list = panel.appendChild(document.createElement("ol"));
  for (let step = steps[button.dataset.why]; step; step = steps[step.dataset.next]) {
    list.append(step.cloneNode(true));
    document.getElementById(step.dataset.line)?.classList.add("cause");
  }
  line.after(panel);
  button.setAttribute("aria-expanded", "true");
  opened = button;
}

// The fragment of the URL names the open line, so that a chain can be linked to.
function followAddress() {
  const button = document.getElementById(location.hash.slice(1))?.querySelector(".default");
  closeChain();
  if (!button) return;
  openChain(button);
  button.focus({ preventScroll: true });
}

function toggleChain(button) {
  const wasOpen = button === opened;
  closeChain();
  if (!wasOpen) openChain(button);
  history.replaceState(null, "", "#" + (wasOpen ? "" : button.closest(".line").id));
}

addEventListener("click", (event) => {
  // Following the link to the open line changes no fragment, but it does take the focus away.
  if (event.target.closest("a")?.hash === location.hash) setTimeout(followAddress);
  const pressed = event.target.closest("button");
  const button = pressed ?? event.target.closest(".line")?.querySelector(".default");
  if (button && (pressed || getSelection().isCollapsed)) toggleChain(button);
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && opened) toggleChain(opened);
});
addEventListener("hashchange", followAddress);
followAddress();
)js";

} // namespace lanewise::report
