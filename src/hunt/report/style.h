#pragma once

namespace morph::hunt {

constexpr const char* kPageStyle = R"css(
:root { color-scheme: light dark; --page: #f5f6f8; --paper: #fff; --ink: #1c2330; --faint: #667085; --rule: #dfe3ea;
  --well: #f3f5f8; --accent: #2f5fd0; --old: #ffe5e3; --new: #dcf7e2; }
@media (prefers-color-scheme: dark) { :root { --page: #11151c; --paper: #1a202a; --ink: #e4e8ef; --faint: #96a0b2;
  --rule: #2e3644; --well: #141922; --accent: #82a7ff; --old: #4a2226; --new: #173d26; } }
.crash { --hue: #d12f3f; } .rejected { --hue: #64748b; } .invalid-output { --hue: #c2620a; }
.wrong-result { --hue: #8445d6; } .hang { --hue: #0d8496; } .runaway-memory { --hue: #2f6fd0; }
.device-lost { --hue: #b5297a; } .gpu-timeout { --hue: #0d8496; }
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, "Liberation Sans", sans-serif; }
main { max-width: 1160px; margin: auto; padding: 24px 24px 64px; }
header { display: flex; flex-wrap: wrap; align-items: baseline; justify-content: space-between; }
h1 { margin: 0 0 14px; font-size: 26px; }
h2 { margin: 30px 0 10px; font-size: 19px; }
h2 code { margin-left: 8px; color: var(--faint); font-weight: normal; }
h3, h4, th { color: var(--faint); font-size: 12px; letter-spacing: .04em; text-align: left; text-transform: uppercase; }
h3 { margin: 0 0 8px; } h4 { margin: 16px 0 5px; }
a { color: var(--accent); text-decoration: none; } a:hover { text-decoration: underline; }
code, pre, .diff td { font: 12.5px/1.45 ui-monospace, "DejaVu Sans Mono", monospace; overflow-wrap: anywhere; }
pre { margin: 0; padding: 9px 12px; border-radius: 6px; background: var(--well); white-space: pre-wrap; }
.faint, small { color: var(--faint); } small { display: block; overflow-wrap: anywhere; }
.tile, .panel, .card { border: 1px solid var(--rule); border-radius: 10px; background: var(--paper); }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 12px; }
.tile { padding: 10px 16px; color: var(--faint); } .tile b { display: block; color: var(--ink); font-size: 26px; }
.overview { display: grid; grid-template-columns: 3fr 2fr; gap: 12px; margin-top: 12px; }
.panel { min-width: 0; padding: 14px 16px; }
table { width: 100%; border-collapse: collapse; }
.list td, .list th { padding: 5px 16px 5px 0; vertical-align: top; } .list td { border-top: 1px solid var(--rule); }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.count { display: inline-block; margin: 0 12px 3px 0; white-space: nowrap; }
.badge { padding: 2px 9px; border-radius: 11px; background: var(--hue); color: #fff; font-size: 12px; font-weight: 600;
  text-align: center; white-space: nowrap; }
svg { display: block; width: 100%; } svg text { fill: var(--faint); font-size: 12px; }
circle { fill: var(--hue); stroke: var(--paper); } .axis { fill: none; stroke: var(--rule); }
.line { fill: none; stroke: var(--accent); stroke-width: 1.5; } .area { fill: var(--accent); opacity: .08; }
summary { cursor: pointer; }
.card { margin-bottom: 8px; } .card:target { outline: 2px solid var(--accent); }
.card > summary { display: grid; grid-template-columns: 118px minmax(0, 1fr) auto 10px; align-items: center; gap: 14px;
  padding: 9px 16px; }
.card > summary::after { content: "+"; color: var(--faint); } .card[open] > summary::after { content: "\2212"; }
.what code { display: block; overflow: hidden; color: var(--faint); text-overflow: ellipsis; white-space: nowrap; }
.what b { overflow-wrap: anywhere; } [open] .what code { white-space: normal; }
.meta { color: var(--faint); font-size: 13px; text-align: right; }
.body { padding: 0 16px 4px; border-top: 1px solid var(--rule); }
ol { margin: 0 0 12px; padding-left: 28px; } li code { color: var(--faint); font-size: 11.5px; }
.pictures { display: flex; flex-wrap: wrap; gap: 16px; }
figure { margin: 0; color: var(--faint); font-size: 13px; text-align: center; }
img { display: block; width: 160px; border: 1px solid var(--rule); image-rendering: pixelated; }
.diff { table-layout: fixed; border: 1px solid var(--rule); } .diff th { padding: 5px 10px; }
.diff td { padding: 0 10px; vertical-align: top; } .diff td + td { border-left: 1px solid var(--rule); }
.old { background: var(--old); } .new { background: var(--new); }
.gap, .hunk { background: var(--well); color: var(--faint); }
.files { display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 16px; font-size: 13px; }
.aside { margin: 6px 2px; color: var(--faint); font-size: 14px; } .aside td { overflow-wrap: break-word; }
.kinds { margin: 0; padding: 0; columns: 330px; font-size: 13px; }
.kinds li { display: flex; justify-content: space-between; gap: 8px; margin-bottom: 2px; padding: 0 6px;
  break-inside: avoid; background: linear-gradient(90deg, #5b84e633 var(--share), transparent 0); }
.kinds span { overflow: hidden; text-overflow: ellipsis; }
@media (max-width: 760px) { .overview, .card > summary { display: block; } .what { display: block; } }
)css";

}  // namespace morph::hunt
