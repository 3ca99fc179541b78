// Plotly's markers and lines, drawn on a canvas.
const FINEST_PX = 3; // An outline has far more points than a moving picture needs.
const DASHES = { dot: [1, 1], dash: [3, 3], dashdot: [3, 1, 1, 1], longdash: [5, 5] };
DASHES.longdashdot = [5, 2, 1, 2];

// Corners round the origin, starting at the top, at each of the radii in turn.
function polygon(corners, ...radii) {
  return Array.from({ length: corners }, (_, i) => {
    const [angle, radius] = [(2 * Math.PI * i) / corners, radii[i % radii.length]];
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
}

const turned = (points) => points.map(([x, y]) => [-y, x]);
const ARM = [[-0.4, -0.4], [-0.4, -1.2], [0.4, -1.2]];
const OUTLINES = {
  square: [[1, 1], [-1, 1], [-1, -1], [1, -1]],
  diamond: polygon(4, 1.3),
  "triangle-up": [[-1.15, 0.5], [1.15, 0.5], [0, -1]],
  "triangle-down": [[-1.15, -0.5], [1.15, -0.5], [0, 1]],
  pentagon: polygon(5, 1),
  hexagon: polygon(6, 1),
  star: polygon(10, 1.4, 0.53),
  hexagram: polygon(12, 1.32, 0.76),
  cross: [ARM, turned(ARM), turned(turned(ARM)), turned(turned(turned(ARM)))].flat(),
  "x-thin": [[1, 1], [-1, -1], [0, 0], [1, -1], [-1, 1], [0, 0]],
};

function markerPath(shape, size) {
  const [path, radius] = [new Path2D(), size / 2];
  if (OUTLINES[shape]) for (const [x, y] of OUTLINES[shape]) path.lineTo(x * radius, y * radius);
  else path.arc(0, 0, radius, 0, 2 * Math.PI);
  path.closePath();
  return path;
}

// A style's value for one point: it may be the same for all, or a list.
export const at = (value, index) => (Array.isArray(value) ? value[index] : value);

export function drawMarker(pen, marker, index, x, y) {
  const symbol = at(marker.symbol, index) ?? "circle";
  const path = markerPath(symbol.replace("-open", ""), at(marker.size, index) ?? 6);
  const [colour, isOpen] = [at(marker.color, index), symbol.endsWith("-open")];
  pen.save();
  pen.globalAlpha = marker.opacity ?? 1;
  pen.translate(x, y);
  pen.fillStyle = colour;
  if (!isOpen) pen.fill(path);
  if (isOpen || marker.line?.width) {
    pen.strokeStyle = isOpen ? colour : marker.line.color;
    pen.lineWidth = marker.line?.width || 1;
    pen.stroke(path);
  }
  pen.restore();
}

const stamps = new Map();

// Returns a function that puts down one marker. Copying a picture is far quicker than a path.
export function stampOf(pen, marker, index) {
  const [symbol, size, color] = ["symbol", "size", "color"].map((part) => at(marker[part], index));
  const key = JSON.stringify([symbol, size, color, marker.line, marker.opacity, devicePixelRatio]);
  const reach = Math.ceil(0.7 * (size ?? 6)) + 3;
  if (!stamps.has(key)) {
    const canvas = document.createElement("canvas");
    drawMarker(penOf(canvas, 2 * reach, 2 * reach), marker, index, reach, reach);
    stamps.set(key, canvas);
  }
  const stamp = stamps.get(key);
  const [ratio, side] = [devicePixelRatio, stamp.width / devicePixelRatio];
  const corner = (centre) => Math.round((centre - reach) * ratio) / ratio;
  return (x, y, opacity = 1) => {
    if (pen.globalAlpha !== opacity) pen.globalAlpha = opacity;
    pen.drawImage(stamp, corner(x), corner(y), side, side);
  };
}

// `xs` and `ys` are in pixels. NaN breaks the line.
export function drawLine(pen, { line = {}, fill, fillcolor }, xs, ys) {
  pen.beginPath();
  let last = 0;
  const isNear = (i, j) => Math.abs(xs[i] - xs[j]) + Math.abs(ys[i] - ys[j]) < FINEST_PX;
  xs.forEach((x, i) => {
    if (Number.isNaN(x + ys[i])) return;
    if (Number.isNaN(xs[i - 1] + ys[i - 1])) pen.moveTo(x, ys[i]);
    else if (isNear(i, last) && isNear(i, i + 1) && isNear(i, i - 1)) return;
    if (line.shape === "vh" && i) pen.lineTo(xs[last], ys[i]);
    pen.lineTo(x, ys[i]);
    last = i;
  });
  if (fill === "toself") {
    pen.fillStyle = fillcolor;
    pen.fill();
  }
  if (line.width === 0) return;
  const [width, dash] = [line.width ?? 2, line.dash ?? "solid"];
  const lengths = DASHES[dash]?.map((part) => part * Math.max(width, 3)) ?? dash.match(/\d+/g);
  pen.setLineDash(lengths ?? []);
  Object.assign(pen, { strokeStyle: line.color, lineWidth: width, lineJoin: "bevel" });
  pen.stroke();
  pen.setLineDash([]);
}

// A canvas's pen, in CSS pixels, cleared.
export function penOf(canvas, width, height) {
  const size = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) {
    [canvas.width, canvas.height] = size;
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  }
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return pen;
}
