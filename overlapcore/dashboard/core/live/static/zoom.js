// A zoom as text for the link: each axis's two ends, as shares of its whole range.
// Shares, unlike the ends themselves, say nothing of what is in a private table.
export const axisNames = (layout) => [
  ...new Set(["xaxis", "yaxis", ...Object.keys(layout).filter((key) => /^[xy]axis\d/.test(key)).sort()]),
];

// Plotly writes the ranges that it drew into the graph's layout.
export const rangesOf = ({ layout }) => axisNames(layout).map((name) => [...(layout[name]?.range ?? [0, 1])]);

export function zoomOf(ranges, whole) {
  const share = (end, [low, high]) => Number(((end - low) / (high - low)).toFixed(4));
  return ranges.flatMap((ends, axis) => ends.map((end) => share(end, whole[axis]))).join();
}

// A zoom that cannot be read is left out.
export function zoomed(layout, zoom, whole) {
  const shares = zoom.split(",").map(Number);
  if (shares.length !== 2 * whole.length || !shares.every(Number.isFinite)) return layout;
  const axes = axisNames(layout).map((name, axis) => {
    const [low, high] = whole[axis];
    const range = shares.slice(2 * axis, 2 * axis + 2).map((share) => low + share * (high - low));
    return [name, { ...layout[name], range, autorange: false }];
  });
  return { ...layout, ...Object.fromEntries(axes) };
}
