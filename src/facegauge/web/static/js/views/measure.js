// Measure: where this gallery's distances lie on the gauge, and the two reports.

import { api } from "../api.js";
import { followGallery } from "../changes.js";
import { fill, h, set, urlOf } from "../dom.js";
import { button } from "../parts/button.js";
import { openDialog } from "../parts/dialog.js";
import { icon } from "../parts/icon.js";
import { empty, errorSlot, heading } from "../parts/messages.js";
import { spreadCard } from "./spread.js";

const REPORTS = [
  {
    name: "evaluation",
    title: "Evaluation",
    text: "How often the people in this gallery would be missed or mistaken, and whether the percentages hold.",
  },
  {
    name: "audit",
    title: "Animal audit",
    text: "Whether each animal gets its fair share, and how steady the answers are.",
  },
];

export async function measureView({ gallery, signal }) {
  const text =
    "Once someone is enrolled, this shows how far their photos lie from them and from everyone else.";
  const nothing = empty(
    "gauge",
    "Nothing to measure yet",
    text,
    h("a.button.primary", { href: "#people" }, "Add someone"),
  );
  const spread = h("div");
  const show = async (latest) =>
    fill(spread, latest.people ? spreadCard(latest, await api.spread()) : h("div.card", nothing));
  await show(gallery);
  followGallery(gallery, signal, show);
  return [
    heading("Measure", "Do not take the gauge on trust: see how your own photos fall on it."),
    h(
      "div.stack",
      spread,
      h(
        "div.reports",
        REPORTS.map((report) => reportCard(report, signal)),
      ),
    ),
  ];
}

function reportCard({ name, title, text }, signal) {
  const errors = errorSlot();
  async function action() {
    const report = await api.report(name);
    const html = await report.text();
    if (!signal.aborted) showReport({ name, title, report, html });
  }
  const open = button(`Open the ${title.toLowerCase()}`, { symbol: "report", action, errors });
  return h(
    "section.card.stack.tight",
    h("h2", title),
    h("p.muted", text),
    errors.element,
    h("div.row", open),
  );
}

function showReport({ name, title, report, html }) {
  const label = { "aria-label": "Download", title: "Download" };
  const download = h("a.button.quiet.round", label, icon("download"));
  const dialog = openDialog(title, download);
  set(download, { href: urlOf(report, dialog.signal), download: `facegauge-${name}.html` });
  // The frame may run no script, and has a policy of its own that lets the report style itself.
  // No scripts; only a link to a source may open a tab.
  const sandbox = "allow-same-origin allow-popups allow-popups-to-escape-sandbox";
  const frame = h("iframe", { title, src: "/static/report.html", sandbox });
  frame.onload = () => {
    const theme = document.documentElement.dataset.theme;
    set(frame.contentDocument.documentElement, { "data-theme": theme }).innerHTML = html;
  };
  dialog.element.classList.add("full");
  dialog.show(frame);
}
