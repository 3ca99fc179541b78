// Text only ever enters the page as a text node, so users' text cannot become markup.
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function button(label, title, onclick) {
  return element("button", { type: "button", title, onclick }, label);
}

// Keeps the node, and leaves unchanged text alone, which spares the browser a restyle and a layout.
export function setText(node, text) {
  if (!node.firstChild) node.append(text);
  else if (node.firstChild.data !== text) node.firstChild.data = text;
}

// The pieces of text between the tags of Plotly's markup. Users' text in it is escaped.
export function piecesOf(markup) {
  const entities = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#37;": "%" };
  const pieces = String(markup).split(/<[^>]*>/).filter(Boolean);
  return pieces.map((piece) => piece.replace(/&(lt|gt|amp|#37);/g, (found) => entities[found]));
}

// A Streamlit component that is built once per place on the page; each message only updates it.
export function persistent(View) {
  const views = new WeakMap();
  return ({ parentElement, data }) => {
    if (!views.has(parentElement)) views.set(parentElement, new View(parentElement));
    const view = views.get(parentElement);
    view.update(data);
    return () => {
      // Streamlit also cleans up after a call that a newer one overtook, and calls come in any order.
      if (parentElement.isConnected || views.get(parentElement) !== view) return;
      views.delete(parentElement);
      view.close();
    };
  };
}
