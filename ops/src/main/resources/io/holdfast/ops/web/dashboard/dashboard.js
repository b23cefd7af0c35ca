// Asks the sentinel what it sees, twice a second, and keeps the last five minutes for the charts.
import {roundUp, roundUpBytes, slabChart, timeChart} from './charts.js';
import {bytes, count, percent, plural, show, sum} from './dom.js';
import * as panels from './panels.js';

const PERIOD = 500;
const PATIENCE = 5000;
const HISTORY = 5 * 60_000;
const MOST_EVENTS = 200;
const MOST_FINDINGS = 6;

/** By node id: its last figures, and its counts per second since the ones before. */
let rates = new Map();
/** By shard: the last figures of its master, which stand in for it while it does not answer. */
let lastSeen = new Map();
let points = [];
let switches = [];
let lastEvent = 0;
let lastScene = null;
let heardAt = new Date();

function rate(before, figures) {
  const seconds = (figures.uptimeMillis - before?.figures.uptimeMillis) / 1000;
  if (seconds === 0) return before;
  if (!(seconds > 0)) return {figures};
  const perSecond = field => (figures[field] - before.figures[field]) / seconds;
  return {figures, commands: perSecond('commands'), hits: perSecond('hits'), misses: perSecond('misses')};
}

/** Adds up the masters. A total that lacks one of them would look like a loss of data. */
function totals(scene) {
  const current = shard => (panels.isBehind(scene) ? undefined : scene.figures[shard.master.id]);
  lastSeen = new Map(scene.shards.map(({shard}) => [shard.name, current(shard) ?? lastSeen.get(shard.name)]));
  const masters = [...lastSeen.values()];
  const total = field => (masters.length && masters.every(Boolean) ? sum(masters, master => master[field]) : null);
  const unheard = scene.shards.filter(({shard}) => !current(shard)).length;
  return {memory: total('usedMemory'), limit: total('maxMemory'), keys: total('keys'), unheard};
}

function record(scene) {
  rates = new Map(Object.entries(scene.figures).map(([id, figures]) => [id, rate(rates.get(id), figures)]));
  const known = [...rates.values()].filter(node => node.commands !== undefined);
  const reads = sum(known, node => node.hits + node.misses);
  const recent = time => time > scene.timeMillis - HISTORY;
  switches = switches.filter(recent);
  points = points.filter(point => recent(point.time));
  points.push({
    time: scene.timeMillis,
    commands: known.length ? sum(known, node => node.commands) : null,
    hitRatio: reads ? sum(known, node => node.hits) / reads : null,
    ...totals(scene),
    clients: sum(Object.values(scene.figures), node => node.clients),
    reads,
  });
}

function memoryCaption({keys, limit, unheard}) {
  if (keys === null) return unheard ? `no figures from ${plural(unheard, 'master')}` : '';
  if (unheard) return `${count(keys)} keys · ${plural(unheard, 'master')} as last seen`;
  return `of ${bytes(limit)} · ${count(keys)} keys`;
}

function drawCharts() {
  const {clients, reads} = points.at(-1);
  const highest = field => Math.max(1, ...points.map(point => point[field]));
  const chart = (id, field, top, format, caption) =>
    show(id, timeChart({points, field, top, format, caption, marks: switches}));
  chart('throughput', 'commands', roundUp(highest('commands')), count, `commands/s · ${plural(clients, 'connection')}`);
  chart('hits', 'hitRatio', 1, percent, `of ${count(reads)} reads/s`);
  chart('memory', 'memory', roundUpBytes(highest('memory')), bytes, memoryCaption(points.at(-1)));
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

function drawFindings({findings}) {
  const rest = findings.slice(MOST_FINDINGS);
  show('findings', findings.slice(0, MOST_FINDINGS).map(panels.finding));
  show('more-title', `${rest.length} more: ${panels.tally(rest)}`);
  show('more-findings', rest.map(panels.finding));
  document.getElementById('more').hidden = !rest.length;
}

function draw(scene) {
  addEvents(scene);
  record(scene);
  drawCharts();
  document.title = panels.title(scene);
  show('verdict', panels.verdict(scene));
  show('source', `as sentinel ${scene.self} sees it`);
  show('contact', panels.isBehind(scene) && panels.contact('warn', 'What this page shows may be out of date.', scene));
  drawFindings(scene);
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

function drawSilence() {
  document.title = 'Out of touch · Holdfast';
  show('verdict', panels.pill('bad', 'Out of touch'));
  show('contact', panels.contact('bad', `This sentinel has not answered since ${panels.moment(heardAt)}.`, lastScene));
}

async function poll() {
  const scene = await fetchScene().catch(() => null);
  setTimeout(poll, PERIOD);
  const wasCurrent = lastScene && !panels.isBehind(lastScene) && !document.body.classList.contains('stale');
  document.body.classList.toggle('stale', !scene);
  if (!scene) return drawSilence();
  heardAt = new Date();
  lastScene = scene;
  // A follower is behind for a moment after every change of the map, which is not worth a flicker.
  if (!wasCurrent || !panels.isBehind(scene)) draw(scene);
}

poll();
