// Asks the sentinel what it sees, twice a second, and keeps the last five minutes for the charts.
import {roundUp, slabChart, timeChart} from './charts.js';
import {bytes, count, percent, plural, show, sum} from './dom.js';
import * as panels from './panels.js';

const PERIOD = 500;
const PATIENCE = 5000;
const HISTORY = 5 * 60_000;
const MOST_EVENTS = 200;

/** By node id: its last figures, and its counts per second since the ones before. */
let rates = new Map();
let points = [];
let switches = [];
let lastEvent = 0;

function rate(before, figures) {
  const seconds = (figures.uptimeMillis - before?.figures.uptimeMillis) / 1000;
  if (seconds === 0) return before;
  if (!(seconds > 0)) return {figures};
  const perSecond = field => (figures[field] - before.figures[field]) / seconds;
  return {figures, commands: perSecond('commands'), hits: perSecond('hits'), misses: perSecond('misses')};
}

function record(scene) {
  rates = new Map(Object.entries(scene.figures).map(([id, figures]) => [id, rate(rates.get(id), figures)]));
  const known = [...rates.values()].filter(node => node.commands !== undefined);
  const masters = scene.shards.map(({shard}) => scene.figures[shard.master.id]);
  const whole = masters.length > 0 && masters.every(Boolean);
  const reads = sum(known, node => node.hits + node.misses);
  const recent = time => time > scene.timeMillis - HISTORY;
  switches = switches.filter(recent);
  points = points.filter(point => recent(point.time));
  points.push({
    time: scene.timeMillis,
    commands: known.length ? sum(known, node => node.commands) : null,
    hitRatio: reads ? sum(known, node => node.hits) / reads : null,
    memory: whole ? sum(masters, master => master.usedMemory) : null,
    limit: sum(masters, master => master?.maxMemory ?? 0),
    keys: sum(masters, master => master?.keys ?? 0),
    clients: sum(Object.values(scene.figures), node => node.clients),
    reads,
  });
}

function drawCharts() {
  const {keys, clients, reads} = points.at(-1);
  const highest = field => Math.max(1, ...points.map(point => point[field]));
  const chart = (id, field, top, format, caption) =>
    show(id, timeChart({points, field, top, format, caption, marks: switches}));
  chart('throughput', 'commands', roundUp(highest('commands')), count, `commands/s · ${plural(clients, 'connection')}`);
  chart('hits', 'hitRatio', 1, percent, `of ${count(reads)} reads/s`);
  chart('memory', 'memory', highest('limit'), bytes, `on masters · ${count(keys)} keys`);
}

function addEvents(scene) {
  const list = document.getElementById('events');
  if (scene.lastEvent < lastEvent) { // A new group of sentinels numbers its events afresh.
    list.replaceChildren();
    lastEvent = 0;
    return;
  }
  for (const event of scene.events) {
    list.prepend(panels.eventItem(event));
    if (event.name === '+switch-master') switches.push(event.timeMillis);
  }
  while (list.children.length > MOST_EVENTS) list.lastChild.remove();
  lastEvent = scene.lastEvent;
}

function draw(scene) {
  addEvents(scene);
  record(scene);
  drawCharts();
  show('verdict', panels.verdict(scene));
  show('source', `as sentinel ${scene.self} sees it`);
  show('findings', panels.findings(scene));
  show('slots', panels.slots(scene));
  show('shards', panels.shards(scene, rates));
  show('sentinels', panels.sentinels(scene));
  show('slabs', slabChart(scene.slabs));
}

async function fetchScene() {
  // Not a relative address: fetch refuses one that inherits a password from the page's.
  const address = new URL(`api/scene?since=${lastEvent}`, location.origin + location.pathname);
  const response = await fetch(address, {signal: AbortSignal.timeout(PATIENCE)});
  return response.ok ? response.json() : null;
}

async function poll() {
  const scene = await fetchScene().catch(() => null);
  setTimeout(poll, PERIOD);
  document.body.classList.toggle('stale', !scene);
  if (scene) draw(scene);
  else show('verdict', panels.pill('bad', 'This sentinel does not answer; any other serves the same page'));
}

poll();
