// What a page shows, as lines to compare: text, tables, controls, links, figure data and axes.
(selector) => {
  const lines = [];
  const digest = (value) =>
    [...JSON.stringify(value)].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) | 0, 0);

  function readFigure({ data, layout, _fullLayout: drawn }) {
    data.forEach((trace, i) => lines.push(`trace ${i} ${trace.name ?? ""}: ${digest(trace)}`));
    lines.push(`notes: ${JSON.stringify(layout.annotations?.map(({ text }) => text))}`);
    for (const name of Object.keys(drawn).filter((key) => /^[xy]axis\d*$/.test(key)).sort()) {
      const { title, type, range } = drawn[name];
      const ends = range.map((end) => (end.toFixed ? Number(end.toPrecision(3)) : end));
      lines.push(`${name} ${title.text}: ${type} ${ends}`);
    }
  }

  function read(node) {
    if (node.nodeType === Node.TEXT_NODE && node.data.trim()) lines.push(node.data.trim());
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    if (node.matches("canvas")) {
      for (const row of node.querySelectorAll("tr")) {
        lines.push([...row.cells].map((cell) => cell.textContent).join(" | "));
      }
      return;
    }
    if (getComputedStyle(node).display === "none") return;
    // These come and go with the focus, and a folded section is not in the address.
    if (node.matches("[data-testid=InputInstructions], [aria-live], [role=status]:empty")) return;
    // Why a file was refused is said once.
    if (node.matches("[class*=st-key-refused-]")) return;
    if (node.matches("details")) {
      const title = node.querySelector("summary p")?.textContent ?? "";
      lines.push(title);
      // These controls are drawn even while folded.
      if (title === "More settings") read(node.querySelector("[data-testid=stExpanderDetails]"));
      return;
    }
    if (node.matches(".live-graph")) return readFigure(node);
    if (node.matches("input:not([type=file])")) {
      lines.push(`${node.ariaLabel ?? node.type}: ${node.value} ${node.checked}`);
    }
    if (node.matches("a[href]")) lines.push(`link: ${node.getAttribute("href")}`);
    if (node.matches("[aria-selected=true], [aria-checked=true]")) lines.push("(chosen)");
    node.childNodes.forEach(read);
  }

  document.querySelectorAll(selector).forEach(read);
  return lines;
}
