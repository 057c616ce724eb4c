// Users' text enters the page only as text nodes.
const byId = (id) => document.getElementById(id);
function element(tag, properties, ...content) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...content);
  return made;
}

const PAGE = 25, MEMBERS_AT_FIRST = 300;
const NAMES = { size: "Size", height: "Height", support: "Support", au: "AU", bp: "BP", si: "SI", se_au: "SE of AU", pchi: "pchi", transfer: "Transfer" };
const COLUMNS = Object.keys(NAMES).filter((name) => name in data.edges);
function figure(name, k) {
  const value = data.edges[name][k];
  if (value === null) return "–";
  const doubt = !data.edges.reliable[k] && (name === "au" || name === "si") ? "?" : "";
  return name === "size" ? value.toLocaleString("en") : name === "height" ? value.toPrecision(4) : value.toFixed(3) + doubt;
}
const pair = (name, value) => element("tr", {}, element("th", {}, name), element("td", { className: "text" }, value));
const names = (leaves) => Array.from(leaves, (leaf) => data.labels[leaf]);

function describe(node) {
  const k = node - data.labels.length, panel = byId("details");
  if (k < 0) {
    const about = data.metadata.map(([name, values]) => pair(name, values[node]));
    panel.replaceChildren(element("h3", {}, data.labels[node]), element("table", {}, ...about));
    return;
  }
  const members = view.members(node), doubt = data.doubts[k + 1], curve = element("canvas", {});
  const list = element("div", { id: "members" }, names(members.subarray(0, MEMBERS_AT_FIRST)).join("\n"));
  const showAll = (event) => { list.textContent = names(members).join("\n"); event.target.remove(); };
  panel.replaceChildren(
    element("h3", {}, `Edge ${k + 1}${view.supported.has(k + 1) ? ": supported" : data.suggestive.includes(k + 1) ? ": suggestive" : ""}`),
    doubt ? element("p", { className: "au" }, `Unreliable: ${doubt}.`) : "",
    data.heldBack[k + 1] ? element("p", { className: "au" }, `Held back: ${data.heldBack[k + 1]}.`) : "",
    element("table", {}, ...COLUMNS.map((name) => pair(NAMES[name], figure(name, k)))),
    curve,
    element("h3", {}, "Members"),
    list,
    members.length > MEMBERS_AT_FIRST ? element("button", { onclick: showAll }, `Show all ${figure("size", k)}`) : "",
  );
  drawFit(curve, k);
}

const view = new TreeView(byId("tree"), describe);
byId("zoom-in").onclick = () => view.zoom(0.5);
byId("zoom-out").onclick = () => view.zoom(2);
byId("zoom-all").onclick = () => view.show(0, view.n);

const folded = (text) => text.normalize("NFC").toLowerCase(), searchable = data.labels.map(folded);
let current = 0;
function goToMatch() {
  const { matches } = view, searching = byId("search").value.trim();
  byId("found").textContent = !searching ? "" : matches.length ? `${current + 1} of ${matches.length}` : "No match";
  if (matches.length) view.reveal(matches[current]);
  if (matches.length) view.select(matches[current]);
  else view.show(view.top, view.rows);
}
byId("search").oninput = (event) => {
  const wanted = folded(event.target.value.trim());
  view.matches = wanted ? Array.from(view.order).filter((leaf) => searchable[leaf].includes(wanted)) : [];
  current = Math.max(0, view.matches.findIndex((leaf) => searchable[leaf] === wanted));
  goToMatch();
};
byId("search").onkeydown = (event) => {
  if (event.key !== "Enter" || !view.matches.length) return;
  current = (current + 1) % view.matches.length;
  goToMatch();
};

const table = { column: "edge", descending: false, start: 0 };
function fillTable(changes = {}) {
  Object.assign(table, { start: 0 }, changes);
  const key = (k) => (table.column === "edge" ? k : (data.edges[table.column][k] ?? -Infinity));
  const rows = data.edges.size.map((_, k) => k).filter((k) => !byId("only-supported").checked || view.supported.has(k + 1));
  rows.sort((a, b) => (table.descending ? key(b) - key(a) : key(a) - key(b)) || a - b);
  const heading = (column) => {
    const sort = () => fillTable({ column, descending: column !== table.column || !table.descending });
    const order = column !== table.column ? "none" : table.descending ? "descending" : "ascending";
    return element("th", { ariaSort: order }, element("button", { onclick: sort }, NAMES[column] || "Edge"));
  };
  const line = (k) => {
    const node = view.n + k, members = view.members(node);
    const open = () => { view.reveal(node); view.select(node); byId("tree").scrollIntoView({ block: "center" }); };
    const cells = [k + 1, ...COLUMNS.map((name) => figure(name, k))].map((text) => element("td", {}, text));
    const some = names(members.subarray(0, 3)).join(", ") + (members.length > 3 ? " …" : "");
    const look = { onclick: open, className: data.edges.reliable[k] ? "" : "unreliable", title: data.doubts[k + 1] || "" };
    return element("tr", look, ...cells, element("td", { className: "text" }, some));
  };
  const end = Math.min(table.start + PAGE, rows.length);
  byId("edges").tHead.replaceChildren(element("tr", {}, ...["edge", ...COLUMNS].map(heading), element("td", { className: "text" }, "Members")));
  byId("edges").tBodies[0].replaceChildren(...rows.slice(table.start, end).map(line));
  byId("page").textContent = `${Math.min(table.start + 1, end)}–${end} of ${rows.length.toLocaleString("en")}`;
  byId("previous").disabled = !table.start;
  byId("next").disabled = end === rows.length;
}
byId("previous").onclick = () => fillTable({ start: table.start - PAGE });
byId("next").onclick = () => fillTable({ start: table.start + PAGE });
byId("only-supported").onchange = () => fillTable();
fillTable();
new ResizeObserver(() => { drawHistogram(byId("histogram")); drawErrors(byId("errors")); }).observe(byId("errors"));
