// A tone class sets --tone and --wash for whatever is inside it. Colour never carries a meaning without its word.
export const STYLE = `
:root {
  --paper: #faf9f6; --card: #fff; --well: #f3f2ed; --line: #dfddd5; --ink: #1d1c1a; --soft: #625f58;
  --good: #17693c; --good-wash: #e4f3e8; --bad: #ab2620; --bad-wash: #fbeae7; --unsure: #7d5200; --unsure-wash: #fbf0d5;
  --mono: ui-monospace, 'SF Mono', Menlo, Consolas, 'DejaVu Sans Mono', monospace;
  --serif: 'Iowan Old Style', Charter, Georgia, 'DejaVu Serif', serif;
}
@media (prefers-color-scheme: dark) {
  :root {
    --paper: #151514; --card: #1c1c1b; --well: #242422; --line: #373633; --ink: #ebe9e3; --soft: #a6a39a;
    --good: #7bd39b; --good-wash: #182e21; --bad: #ff9c92; --bad-wash: #391e1c; --unsure: #ecc268; --unsure-wash: #322914;
  }
}
.good { --tone: var(--good); --wash: var(--good-wash) }
.bad { --tone: var(--bad); --wash: var(--bad-wash) }
.unsure { --tone: var(--unsure); --wash: var(--unsure-wash) }
.plain { --tone: var(--soft); --wash: var(--well) }

* { box-sizing: border-box; margin: 0; min-width: 0 }
body { background: var(--paper); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
main { max-width: 62rem; margin: auto; padding: 1.5rem clamp(1rem, 4vw, 2.5rem) 3rem }
code, pre { font: 12.5px/1.55 var(--mono) }
pre { white-space: pre-wrap; tab-size: 4; background: var(--well); padding: .6rem .8rem; border-radius: 6px }
small, footer, dt, th, figcaption, .meaning, .heading > span { color: var(--soft); font-size: 13px }
footer { margin-top: 3rem }
ul { padding-left: 1.1rem; color: var(--soft) }

.masthead { display: flex; flex-wrap: wrap; gap: 0 .75rem; align-items: baseline; color: var(--soft) }
.masthead b { font: 700 17px var(--serif); color: var(--ink) }
.masthead code { margin-left: auto }
.verdict { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); gap: 1rem 2.5rem; margin-top: 1.75rem }
.verdict .rows > div { grid-template-columns: 5.5rem 1fr }
.stamp { display: inline-flex; flex-wrap: wrap; align-items: center; gap: 0 1.1rem; padding: .35rem 1.2rem;
  color: var(--tone); background: var(--wash); border: 4px double var(--tone); border-radius: 10px }
h1 { font: 700 clamp(1.9rem, 8vw, 2.6rem)/1.25 var(--serif); letter-spacing: -.01em }
.stamp p { font-size: 12px; letter-spacing: .08em; text-transform: uppercase }
.screenshot { display: block; max-width: 100%; margin: .75rem 0; border: 1px solid var(--well); border-radius: 6px }
.reason { font: 1.2rem/1.4 var(--serif); margin: 1rem 0 .25rem; white-space: pre-wrap }
.figures { display: flex; flex-wrap: wrap; gap: .6rem 2.5rem; grid-column: 1 / -1; padding: .8rem 0; border-block: 1px solid var(--line) }
.figures dd { font-size: 1.25rem; font-weight: 600; font-variant-numeric: tabular-nums }
.rows > div { display: grid; grid-template-columns: 7rem 1fr; gap: 0 1rem; align-items: baseline; padding: .12rem 0 }
.rows dd { white-space: pre-wrap }
.notice { margin-top: .6rem; padding: .5rem .8rem; border-left: 3px solid var(--tone); background: var(--wash); white-space: pre-wrap }
.notice b { color: var(--tone); margin-right: .3rem }
.badge { display: inline-block; padding: 0 .55rem; border-radius: 1rem; font-size: 12px; font-weight: 600; line-height: 1.7;
  white-space: nowrap; color: var(--tone); background: var(--wash) }

nav { display: flex; flex-wrap: wrap; gap: .25rem 1.25rem; margin-top: .6rem; font-size: 13px }
nav a { color: var(--soft); text-underline-offset: 3px }
section { margin-top: 2rem; scroll-margin-top: 1rem }
.heading { display: flex; flex-wrap: wrap; gap: 0 1rem; justify-content: space-between; align-items: baseline;
  margin-bottom: .6rem; padding-bottom: .35rem; border-bottom: 1px solid var(--ink) }
h2 { font: 700 1.25rem var(--serif) }
h3 { font-size: 1.05rem; line-height: 1.35; flex-basis: 100% }
h4 { font-size: 14px; margin-bottom: .35rem }
h4 .badge { margin-left: .3rem }
article { margin-top: 1rem; padding: 1rem clamp(.75rem, 2.5vw, 1.25rem); background: var(--card); border: 1px solid var(--line); border-radius: 10px }
article > header { display: flex; flex-wrap: wrap; gap: .25rem .6rem; align-items: baseline; margin-bottom: .5rem }
article > header code { color: var(--soft) }
.repair { margin-top: .8rem; padding-top: .8rem; border-top: 1px solid var(--line) }

details { margin-top: .5rem }
summary { cursor: pointer; color: var(--soft); font-size: 13px; padding: .15rem 0 }
summary:hover, nav a:hover { color: var(--ink) }
summary b { color: var(--tone); font: 12px var(--mono) }
.attacks details { margin: 0; border-bottom: 1px solid var(--line) }
.attacks summary { display: flex; gap: .75rem; align-items: baseline; padding: .4rem 0; color: var(--ink); font-size: inherit }
.attacks summary::after { content: '+'; color: var(--soft); flex: 0 0 .7rem }
.attacks [open] > summary::after { content: '−' }
.attacks .badge { flex: none; min-width: 3.6rem; text-align: center }
.attacks .title { flex: 1 }
.attacks .comparison { margin: 0 0 .75rem }

.comparison { display: grid; grid-template-columns: 1fr 2fr; gap: .75rem; margin-top: .75rem }
.even { grid-template-columns: repeat(auto-fit, minmax(10rem, 1fr)) }
figure { background: var(--wash); border-radius: 6px }
figcaption { padding: .5rem .8rem 0; color: var(--tone); font-size: 11px; font-weight: 600; letter-spacing: .08em; text-transform: uppercase }
figure pre { background: none; padding-top: .15rem; max-height: 26rem; overflow: auto }
.diff { padding: .5rem 0 }
.diff span { display: block; padding: 0 .8rem 0 calc(.8rem + 4ch); text-indent: -4ch }
.added { background: var(--good-wash); color: var(--good) }
.removed { background: var(--bad-wash); color: var(--bad) }
.about { color: var(--soft) }
.legend { display: flex; flex-wrap: wrap; gap: .25rem 1.25rem; color: var(--soft); font-size: 13px }
.lines { margin-top: .25rem; padding: .4rem 0; border-radius: 6px; background: var(--card); border: 1px solid var(--line) }
.line { display: grid; grid-template-columns: 3rem 4.6rem 1fr; gap: 0 .5rem; align-items: baseline; padding-right: .6rem }
.line > small { text-align: right; font: 11px var(--mono); user-select: none }
.line > code { white-space: pre-wrap; tab-size: 4; padding-left: 3ch; text-indent: -3ch }
.line .badge { font-size: 11px; line-height: 1.5; padding: 0 .45rem; user-select: none }
.line.new { background: var(--well) }
.line.same > code { color: var(--soft) }
.line.old > code { color: var(--bad) }
.lines .notice { margin: .2rem .6rem .3rem 8.6rem; padding: .25rem .6rem; font-size: 13px }

.timeline { list-style: none; counter-reset: move; margin-top: .9rem; padding: 0 }
.timeline li { counter-increment: move; position: relative; margin-left: .75rem; padding: 0 0 .6rem 1.5rem; border-left: 1px solid var(--line) }
.timeline li:last-child { border-color: transparent; padding-bottom: 0 }
.timeline li::before { content: counter(move); position: absolute; left: -.78rem; width: 1.5rem; line-height: 1.5rem; border-radius: 50%;
  text-align: center; font-size: 11px; font-weight: 600; background: var(--well); box-shadow: 0 0 0 1px var(--line) }
.timeline li:last-child::before { background: var(--bad); color: var(--paper); box-shadow: none }
.timeline p { display: inline; margin-right: .75rem }
.timeline code { display: inline-block; margin: .15rem .35rem 0 0; padding: 0 .4rem; border-radius: 4px; background: var(--well); color: var(--soft) }

table { width: 100%; border-collapse: collapse }
th { text-align: left; font-weight: 400 }
th, td { padding: .4rem 1rem .4rem 0; border-bottom: 1px solid var(--line); vertical-align: baseline }
td:nth-child(-n + 2), th { overflow-wrap: normal }
td:first-child { white-space: nowrap }
progress { appearance: none; width: 100%; min-width: 6rem; height: .45rem; border: 0; border-radius: 1rem; overflow: hidden; background: var(--line) }
progress::-webkit-progress-bar { background: var(--line) }
progress::-webkit-progress-value { background: var(--tone) }
progress::-moz-progress-bar { background: var(--tone) }

@media (max-width: 40rem) {
  .timeline p { display: block }
  .line { grid-template-columns: 1.7rem 3.7rem 1fr; gap: 0 .25rem; padding-right: .25rem }
  .line > code { font-size: 11.5px; tab-size: 2 }
  .line .badge { font-size: 10px; padding: 0 .3rem }
  .lines .notice { margin-left: 2rem }
  .comparison, article .rows > div { grid-template-columns: 1fr }
  .figures { column-gap: 1.25rem }
  .masthead code { margin: 0; flex-basis: 100% }
  .attacks small, thead { display: none }
  tr { display: flex; flex-wrap: wrap; gap: .1rem .6rem; align-items: baseline; padding: .5rem 0; border-bottom: 1px solid var(--line) }
  td, td:nth-child(-n + 2) { padding: 0; border: 0; white-space: normal; overflow-wrap: anywhere }
  td:nth-child(n + 3) { flex-basis: 100% }
}
@media print {
  figure pre { max-height: none }
  nav { display: none }
}
`;
