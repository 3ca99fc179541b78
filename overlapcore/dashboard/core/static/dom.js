// Text only ever enters the page as a text node, so users' text cannot become markup.
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function button(label, title, onclick) {
  return element("button", { type: "button", title, onclick }, label);
}

// Leaves unchanged text alone, which spares the browser a layout.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
