// Builds the page from elements and text nodes. Nothing is ever parsed as markup, so a name is only text.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === 'style') Object.assign(element.style, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(child => child || child === 0));
  return element;
}

export const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export const span = (className, ...children) => html('span', {class: className}, ...children);

/** Changes only what differs, so that a selection or a tooltip outlasts an update. */
export function show(id, ...children) {
  mend(document.getElementById(id), html('div', {}, ...children));
}

function mend(shown, wanted) {
  const fresh = [...wanted.childNodes];
  while (shown.childNodes.length > fresh.length) shown.lastChild.remove();
  fresh.forEach((node, i) => {
    const old = shown.childNodes[i];
    if (!old) shown.append(node);
    else if (old.cloneNode().isEqualNode(node.cloneNode())) mend(old, node);
    else old.replaceWith(node);
  });
}

const compact = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3});
const plain = new Intl.NumberFormat('en', {maximumFractionDigits: 0});

export const count = value => (value < 1e4 ? plain : compact).format(value);

export const exact = value => plain.format(value);

export const percent = share => `${Number((100 * share).toFixed(1))}%`;

export const plural = (number, noun) => `${exact(number)} ${noun}${number === 1 ? '' : 's'}`;

export function bytes(value) {
  const unit = Math.min(4, Math.floor(Math.log2(Math.max(1, value)) / 10));
  const amount = value / 1024 ** unit;
  return `${Number(amount.toFixed(amount < 100 ? 1 : 0))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][unit]}`;
}

export const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
