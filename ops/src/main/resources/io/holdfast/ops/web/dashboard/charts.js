// A line over time, and the bars of the slab classes. Both stretch to the width they are given.
import {bytes, exact, html, percent, span, sum, svg} from './dom.js';

const WIDTH = 1000;
const HEIGHT = 100;
const SHORTEST_SPAN = 30_000;

/** Longer than this between points, and nobody was looking: the line breaks. */
const LONGEST_GAP = 5000;

/** A round number at or above the value, for the top of an axis. */
export function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(10, value)));
  return power * [1, 1.5, 2, 3, 4, 6, 8, 10].find(step => step * power >= value);
}

/** The same for bytes, which are round in powers of two. */
export function roundUpBytes(value) {
  const power = 2 ** Math.floor(Math.log2(Math.max(1024, value)));
  return power * [1, 1.25, 1.5, 2].find(step => step * power >= value);
}

function unbroken(points, field) {
  const runs = [];
  points.forEach((point, i) => {
    const before = points[i - 1];
    if (point[field] === null) return;
    if (!before || before[field] === null || point.time - before.time > LONGEST_GAP) runs.push([]);
    runs.at(-1).push(point);
  });
  return runs;
}

/** The latest value of one field of the points, over its line. `marks` are the times of changes of master. */
export function timeChart({points, field, top, format, caption, marks}) {
  const latest = points.at(-1);
  const extent = Math.max(SHORTEST_SPAN, latest.time - points[0].time);
  const x = time => WIDTH * (1 - (latest.time - time) / extent);
  const y = value => HEIGHT * (1 - Math.min(1, value / top));
  const shapes = unbroken(points, field).flatMap(run => {
    const line = `M${run.map(point => `${x(point.time).toFixed(1)},${y(point[field]).toFixed(1)}`).join('L')}`;
    return [
      svg('path', {class: 'area', d: `${line}V${HEIGHT}H${x(run[0].time).toFixed(1)}Z`}),
      svg('path', {class: 'line', d: line}),
    ];
  });
  const switches = marks.map(x).filter(at => at >= 0 && at <= WIDTH);
  return [
    html('p', {class: 'figure'}, html('b', {}, latest[field] === null ? '–' : format(latest[field])), caption),
    html('div', {class: 'plot'},
      html('div', {class: 'scale'}, [top, top / 2, 0].map(value => span('', format(value)))),
      svg('svg', {viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: 'none', 'aria-hidden': true},
        svg('path', {class: 'grid', d: [0, HEIGHT / 2, HEIGHT].map(level => `M0,${level}H${WIDTH}`).join('')}),
        svg('path', {class: 'mark', d: switches.map(at => `M${at.toFixed(1)},0V${HEIGHT}`).join('')}),
        shapes),
      html('div', {class: 'axis'}, span('', `${Math.round(extent / 1000)} s ago`), span('', 'now')),
      // The label slides by as much of its own width as its mark has of the plot's, so it never leaves the plot.
      switches.slice(-1).map(at => percent(at / WIDTH)).map(share =>
        html('div', {class: 'switch', style: {left: share, translate: `-${share}`}}, 'new master'))),
  ];
}

export function slabChart(slabs) {
  if (!slabs.length) return html('p', {class: 'empty'}, 'No master reports any items.');
  const held = slab => (slab.used + slab.free) * slab.chunkBytes;
  const used = slab => slab.used * slab.chunkBytes;
  const tallest = Math.max(...slabs.map(held));
  const ticks = new Set([0, 0.25, 0.5, 0.75, 1].map(part => slabs[Math.round(part * (slabs.length - 1))]));
  const bar = slab => html('div', {
    title: `${exact(slab.chunkBytes)}-byte chunks: ${exact(slab.used)} used, ${exact(slab.free)} free`,
    style: {height: percent(held(slab) / tallest)},
  }, html('div', {style: {height: percent(used(slab) / held(slab))}}));
  return [
    html('p', {class: 'figure'}, html('b', {}, percent(sum(slabs, used) / sum(slabs, held))),
      `of ${bytes(sum(slabs, held))} in use`),
    html('div', {class: 'plot'},
      html('div', {class: 'scale'}, [tallest, tallest / 2, 0].map(value => span('', bytes(value)))),
      html('div', {class: 'bars'}, slabs.map(bar)),
      html('div', {class: 'axis'}, [...ticks].map(slab => span('', bytes(slab.chunkBytes))))),
  ];
}
