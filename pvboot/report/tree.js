"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const RED = "#c0392b", GREEN = "#00795b", BLUE = "#0060a8", GREY = "#808080", INK = "#222222";

function surface(canvas) {
  const width = canvas.clientWidth, height = canvas.clientHeight, pen = canvas.getContext("2d");
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return { pen, width, height };
}

// Nodes 0 … n−1 are the objects and node n + e − 1 is edge e. Nothing recurses, as a tree may be a long chain.
class TreeView {
  constructor(canvas, onSelect) {
    const n = (this.n = data.labels.length), nodes = 2 * n - 1;
    Object.assign(this, { canvas, onSelect, root: nodes - 1, selected: -1, matches: [], supported: new Set(data.supported) });
    this.begin = new Int32Array(nodes);
    this.order = new Int32Array(n);
    this.row = new Float64Array(nodes);
    for (let node = this.root; node >= n; node--) {
      const [left, right] = this.children(node);
      this.begin[left] = this.begin[node];
      this.begin[right] = this.begin[node] + this.size(left);
    }
    for (let node = 0; node < nodes; node++) {
      if (node < n) this.order[this.begin[node]] = node;
      this.row[node] = node < n ? this.begin[node] + 0.5 : this.children(node).reduce((sum, k) => sum + this.row[k], 0) / 2;
    }
    const heights = data.edges.height;
    this.high = heights.reduce((a, b) => Math.max(a, b));
    const low = heights.reduce((a, b) => Math.min(a, b));
    this.floor = low - 0.06 * (this.high - low || 1);
    this.longest = data.labels.reduce((a, b) => (b.length > a.length ? b : a));
    this.listen();
    this.show(0, n);
  }

  children(node) { return [data.children[2 * (node - this.n)], data.children[2 * (node - this.n) + 1]]; }
  size(node) { return node < this.n ? 1 : data.edges.size[node - this.n]; }
  members(node) { return this.order.subarray(this.begin[node], this.begin[node] + this.size(node)); }
  color(node) { return data.shades[data.shadeOf[node]] || INK; }

  // The view holds `rows` leaves from `top`.
  show(top, rows) {
    this.rows = Math.min(Math.max(rows, Math.min(8, this.n)), this.n);
    this.top = Math.min(Math.max(top, 0), this.n - this.rows);
    this.frame ||= requestAnimationFrame(() => { this.frame = 0; this.draw(); });
  }

  zoom(factor, share = 0.5) {
    const fixed = this.top + share * this.rows;
    const rows = Math.min(Math.max(this.rows * factor, Math.min(8, this.n)), this.n);
    this.show(fixed - share * rows, rows);
  }

  reveal(node) {
    const rows = Math.max(1.2 * this.size(node), 30);
    this.show(this.begin[node] + (this.size(node) - rows) / 2, rows);
  }

  select(node) {
    this.selected = node;
    this.onSelect(node);
    this.show(this.top, this.rows);
  }

  listen() {
    const { canvas } = this;
    let grip = null;
    canvas.addEventListener("wheel", (event) => {
      if (event.deltaY > 0 && this.rows === this.n) return; // lets the page scroll on
      event.preventDefault();
      this.zoom(Math.exp(event.deltaY * (event.deltaMode ? 0.06 : 0.003)), event.offsetY / canvas.clientHeight);
    }, { passive: false });
    canvas.addEventListener("pointerdown", (event) => {
      grip = { y: event.clientY, top: this.top, moved: false };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!grip || !(grip.moved ||= Math.abs(event.clientY - grip.y) > 4)) return;
      this.show(grip.top - (event.clientY - grip.y) / this.pitch, this.rows);
    });
    canvas.addEventListener("pointerup", (event) => {
      if (grip && !grip.moved) this.select(this.nearest(event.offsetX, event.offsetY));
      grip = null;
    });
    new ResizeObserver(() => this.show(this.top, this.rows)).observe(canvas);
  }

  x(node) { return node < this.n ? this.right : 36 + (this.high - data.edges.height[node - this.n]) * this.stretch; }
  y(row) { return (row - this.top) * this.pitch; }

  nearest(x, y) {
    if (x > this.right) return this.order[Math.min(this.n - 1, Math.floor(this.top + y / this.pitch))];
    let best = this.root, least = Infinity;
    for (const node of this.drawn) {
      const [upper, lower] = this.children(node).map((child) => this.y(this.row[child]));
      const gap = Math.hypot(x - this.x(node), Math.max(upper - y, y - lower, 0)) + Math.abs(y - (upper + lower) / 2) / 50;
      if (gap < least) [best, least] = [node, gap];
    }
    return best;
  }

  draw() {
    const { pen, width, height } = surface(this.canvas);
    this.pitch = height / this.rows;
    this.right = width - Math.min(pen.measureText(this.longest).width + 24, 0.4 * width);
    this.stretch = (this.right - 36) / (this.high - this.floor);
    const band = (node, color, left) => {
      pen.fillStyle = color;
      pen.fillRect(left, this.y(this.begin[node]), width, Math.max(this.size(node) * this.pitch, 2));
    };
    for (const leaf of this.matches) band(leaf, "#fff0a8", this.right);
    if (this.selected >= 0) band(this.selected, "#0060a822", this.x(this.selected) - 4);

    const paths = new Map(), waiting = [this.root];
    const pathOf = (node) => paths.get(this.color(node)) || paths.set(this.color(node), new Path2D()).get(this.color(node));
    this.drawn = [];
    while (waiting.length) {
      const node = waiting.pop(), x = this.x(node), y = this.y(this.row[node]);
      this.drawn.push(node);
      for (const child of this.children(node)) {
        const path = pathOf(child), level = this.y(this.row[child]), span = this.size(child) * this.pitch;
        path.moveTo(x, Math.min(Math.max(y, -1), height + 1));
        path.lineTo(x, Math.min(Math.max(level, -1), height + 1));
        const start = this.y(this.begin[child]);
        if (start > height || start + span < 0) continue;
        // A clade thinner than a pixel is one line.
        const opens = child >= this.n && span >= 1;
        path.moveTo(x, level);
        path.lineTo(opens ? this.x(child) : this.right, level);
        if (opens) waiting.push(child);
      }
    }
    for (const [color, path] of paths) { pen.strokeStyle = color; pen.stroke(path); }
    this.drawFigures(pen);
    this.drawLabels(pen, width);
  }

  drawFigures(pen) {
    const taken = new Set();
    pen.font = "10px system-ui, sans-serif";
    pen.textAlign = "right";
    for (const node of this.drawn) {
      const k = node - this.n, x = this.x(node), y = this.y(this.row[node]);
      if (node === this.root || this.size(node) * this.pitch < 6) continue;
      pen.fillStyle = RED;
      if (this.supported.has(k + 1)) { pen.beginPath(); pen.arc(x, y, 3, 0, 7); pen.fill(); }
      const column = Math.round(x / 22), line = Math.round(y / 22);
      const crowded = [-1, 0, 1].some((dx) => [-1, 0, 1].some((dy) => taken.has(`${column + dx},${line + dy}`)));
      if (this.size(node) * this.pitch < 24 || (crowded && this.pitch < 16)) continue;
      taken.add(`${column},${line}`);
      const reliable = data.edges.reliable[k], au = data.edges.au[k], support = data.edges.support[k];
      if (data.hasSupport) {
        pen.fillStyle = this.supported.has(k + 1) ? RED : GREY;
        if (support !== null) pen.fillText(Math.floor(100 * support), x - 3, y - 6);
      } else {
        pen.fillStyle = reliable ? RED : GREY;
        if (au !== null) pen.fillText(Math.round(100 * au) + (reliable ? "" : "?"), x - 3, y - 6);
      }
      pen.fillStyle = GREEN;
      pen.fillText(Math.round(100 * data.edges.bp[k]), x - 3, y + 7);
    }
  }

  drawLabels(pen, width) {
    const step = this.pitch >= 7 ? 1 : Math.ceil(14 / this.pitch);
    pen.font = `${step > 1 ? 11 : Math.min(13, this.pitch)}px system-ui, sans-serif`;
    pen.textAlign = "left";
    pen.globalAlpha = step > 1 ? 0.6 : 1; // only a sample of the labels fits
    for (let row = step * Math.floor(this.top / step); row < Math.min(this.n, this.top + this.rows); row += step) {
      const leaf = this.order[row];
      pen.fillStyle = this.color(leaf) === "#ffd700" ? "#9a7400" : this.color(leaf);
      pen.fillText(data.labels[leaf], this.right + 6, this.y(row + 0.5), width - this.right - 8);
    }
  }
}
