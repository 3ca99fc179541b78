// Figures arrive without a theme. The page's colours are applied here, so one figure suits both.
export function readTheme(node) {
  const style = getComputedStyle(node);
  const read = (name) => style.getPropertyValue(`--st-${name}`).trim();
  return { ink: read("text-color"), paper: read("background-color"), font: read("font") };
}

// The two colours are INK and PAPER of plotting/theme.py.
export function recolour(json, { ink, paper }) {
  return json.replaceAll('"#010203"', `"${ink}"`).replaceAll('"#fefdfc"', `"${paper}"`);
}

export function template({ ink, paper, font }) {
  const axis = {
    gridcolor: "rgba(128,128,128,0.18)",
    zeroline: false,
    automargin: true,
    title: { standoff: 8 },
  };
  return {
    layout: {
      font: { family: font, size: 16, color: ink },
      paper_bgcolor: paper,
      plot_bgcolor: paper,
      margin: { l: 60, r: 12, t: 30, b: 48 },
      xaxis: axis,
      yaxis: axis,
      legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", bgcolor: "rgba(0,0,0,0)" },
      hovermode: "closest",
      hoverlabel: { bgcolor: paper, font: { family: font, size: 15, color: ink } },
    },
  };
}
