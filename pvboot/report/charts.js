// Draws the axes, and returns the pen and the maps from values to pixels.
function chart(canvas, [left, right], [bottom, top], xName, yName) {
  const { pen, width, height } = surface(canvas);
  const x = (value) => 58 + ((value - left) / (right - left || 1)) * (width - 78);
  const y = (value) => height - 38 - ((value - bottom) / (top - bottom || 1)) * (height - 50);
  const ticks = (low, high) => {
    const rough = (high - low || 1) / 5, unit = 10 ** Math.floor(Math.log10(rough));
    const step = unit * [1, 2, 5, 10].find((multiple) => multiple * unit >= rough), values = [];
    for (let k = Math.ceil(low / step); k * step <= high; k++) values.push(Number((k * step).toPrecision(8)));
    return values;
  };
  pen.strokeStyle = GREY;
  pen.stroke(new Path2D(`M58 12V${height - 38}H${width - 20}`));
  pen.fillStyle = INK;
  pen.textAlign = "right";
  for (const value of ticks(bottom, top)) pen.fillText(value, 54, y(value));
  pen.textAlign = "center";
  for (const value of ticks(left, right)) pen.fillText(value, x(value), height - 28);
  pen.fillText(xName, width / 2 + 20, height - 9);
  pen.save();
  pen.rotate(-Math.PI / 2);
  pen.fillText(yName, 13 - height / 2, 8);
  pen.restore();
  return { pen, x, y };
}

function drawHistogram(canvas) {
  if (!data.histogram) return;
  const { counts, low, high } = data.histogram, step = (high - low) / counts.length, most = Math.max(...counts);
  const range = [Math.min(low, data.cophenetic ?? low) - step, Math.max(high, data.cophenetic ?? high) + step];
  const { pen, x, y } = chart(canvas, range, [0, most], "Cophenetic correlation", "Replicates");
  pen.fillStyle = "#9db8d2";
  counts.forEach((count, k) => pen.fillRect(x(low + k * step), y(count), x(step) - x(0) + 0.5, y(0) - y(count)));
  pen.fillStyle = RED;
  pen.fillRect(x(data.cophenetic) - 1, y(most), 2, y(0) - y(most));
}

function drawErrors(canvas) {
  const { au, se_au: errors, reliable } = data.edges, size = au.length > 500 ? 2 : 5;
  const { pen, x, y } = chart(canvas, [0, 1], [0, errors.reduce((a, b) => Math.max(a, b), 0.001)], "AU", "Standard error");
  au.forEach((value, k) => {
    pen.fillStyle = reliable[k] ? BLUE : "#aaaaaa";
    if (value !== null) pen.fillRect(x(value) - size / 2, y(errors[k]) - size / 2, size, size);
  });
}

// Φ, by formula 26.2.17 of Abramowitz and Stegun.
function normal(z) {
  const t = 1 / (1 + 0.2316419 * Math.abs(z));
  const series = t * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
  const tail = (Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI)) * series;
  return z > 0 ? 1 - tail : tail;
}

function drawFit(canvas, k) {
  const shares = data.counts[k].map((count, scale) => count / (data.replicates[scale] || 1));
  const low = Math.min(...data.scales), high = Math.max(...data.scales);
  const range = [Math.max(0, Math.min(...shares) - 0.02), Math.min(1, Math.max(...shares) + 0.02)];
  const { pen, x, y } = chart(canvas, [low - 0.05, high + 0.05], range, "Scale", "Share of replicates");
  pen.fillStyle = BLUE;
  shares.forEach((share, scale) => pen.fillRect(x(data.scales[scale]) - 2, y(share) - 2, 4, 4));
  if (!data.edges.se_au[k]) return;
  pen.strokeStyle = RED;
  for (let step = 0; step <= 40; step++) {
    const r = low + ((high - low) * step) / 40;
    pen.lineTo(x(r), y(normal(-data.edges.v[k] * Math.sqrt(r) - data.edges.c[k] / Math.sqrt(r))));
  }
  pen.stroke();
}
