// The parts of the page that show the cluster as it is now.
import {bytes, count, exact, html, percent, plural, span, sum} from './dom.js';

const SLOTS = 16384;
const MOST_RANGES = 3;
const COLUMNS = ['Node', 'Role', 'State', 'Votes', 'Lag', 'Ops/s', 'Keys', 'Memory', 'Disk free'];
const TONES = {DANGER: 'bad', WARNING: 'warn', NOTE: 'note', RED: 'bad', YELLOW: 'warn', GREEN: 'good', CYAN: 'note'};
const CLOCK = {hour: '2-digit', minute: '2-digit', second: '2-digit'};

const width = range => range.last - range.first + 1;
const colour = index => `oklch(68% 0.12 ${185 + 77 * index})`;

export const pill = (tone, text) => span(`pill ${tone}`, text);

export const verdict = scene => pill(TONES[scene.verdict.style], scene.verdict.text);

export const isBehind = scene => scene.verdict.name === 'UNKNOWN';

/** The time of day, after the date if that is not today. */
export function moment(time, fractionalSecondDigits) {
  const day = time.toDateString() === new Date().toDateString() ? '' : `${time.toLocaleDateString()} `;
  return day + time.toLocaleTimeString('en-GB', {...CLOCK, fractionalSecondDigits});
}

export const finding = ({level, problem, advice}) =>
  html('p', {class: `finding ${TONES[level]}`}, html('b', {}, problem), ' ', advice);

/** Such as "2 dangers, 1 note". */
export const tally = findings => [...Map.groupBy(findings, each => each.level.toLowerCase())]
  .map(([level, some]) => plural(some.length, level)).join(', ');

export function title({verdict: {name}, findings}) {
  const warnings = tally(findings.filter(each => each.level === 'WARNING'));
  const news = {UNSAFE: '⚠ NOT safe', UNKNOWN: 'Catching up', DEGRADED: warnings}[name];
  return news ? `${news} · Holdfast` : 'Holdfast';
}

/** A notice that this sentinel cannot be relied on, with links to the others, if a scene has named them. */
export function contact(tone, news, scene) {
  const links = (scene?.sentinels ?? []).filter(voter => voter.address !== scene.self)
    .flatMap(voter => [' ', html('a', {href: dashboardOf(voter.address, scene.self)}, voter.address)]);
  return html('p', {class: `finding ${tone}`}, html('b', {}, news), links.length > 0 && ' Try another sentinel:', links);
}

/** Sentinels do not know each other's HTTP ports, so each is taken to be as far from its --port as this one's. */
function dashboardOf(address, self) {
  const split = text => text.match(/^(.*):(\d+)$/).slice(1);
  const [host, port] = split(address);
  const own = location.port || (location.protocol === 'https:' ? 443 : 80);
  return `${location.protocol}//${host}:${Number(port) + (own - split(self)[1])}/`;
}

export const slots = scene => scene.shards.flatMap(({shard}, index) => shard.slots.map(range =>
  html('div', {
    title: `${shard.name}: slots ${range.first}–${range.last}`,
    style: {left: `${100 * range.first / SLOTS}%`, width: `${100 * width(range) / SLOTS}%`, background: colour(index)},
  })));

export function shards(scene, rates) {
  if (!scene.shards.length) return html('p', {class: 'empty'}, 'No node has joined yet.');
  return html('table', {},
    html('thead', {}, html('tr', {}, COLUMNS.map(title => html('th', {scope: 'col'}, title)))),
    scene.shards.map((view, index) => html('tbody', {},
      shardHeading(scene, view, index),
      view.nodes.map(node => nodeRow(scene, view.shard, node, rates.get(node.info.member.id))))));
}

function shardHeading(scene, {shard, waiting}, index) {
  const ranges = shard.slots.map(range => `${range.first}–${range.last}`);
  const where = ranges.length > MOST_RANGES ? `in ${ranges.length} ranges` : ranges.join(', ');
  const owned = ranges.length ? `${plural(sum(shard.slots, width), 'slot')} (${where})` : 'no slots';
  return html('tr', {}, html('th', {colspan: COLUMNS.length, scope: 'rowgroup'},
    html('i', {style: {background: colour(index)}}),
    html('b', {}, shard.name),
    span('faint', `${owned} · epoch ${shard.epoch}`),
    shard.move && pill('note', 'moving slots'),
    waiting && !isBehind(scene) && pill('bad', waiting)));
}

function nodeRow(scene, shard, node, rate) {
  const figures = scene.figures[node.info.member.id];
  const lag = scene.figures[shard.master.id]?.lag[node.info.address];
  const role = node.master ? 'master' : node.info.standby ? 'standby' : 'replica';
  return html('tr', {}, [
    span('address', node.info.address),
    isBehind(scene) ? span('role', `was ${role}`) : span(`role ${role}`, role),
    isBehind(scene) ? pill('note', 'unknown') : state(scene.states[node.info.member.id]),
    scene.sentinels.map((voter, index) => vote(voter, index, node)),
    lag === undefined ? '–' : bytes(lag),
    rate?.commands === undefined ? '–' : count(rate.commands),
    figures ? count(figures.keys) : '–',
    figures ? [bytes(figures.usedMemory), gauge(figures)] : '–',
    disk(node.copy.diskFault, figures?.disk),
  ].map((content, column) => html('td', {'data-column': COLUMNS[column]}, content)));
}

const state = ({style, text}) => pill(TONES[style], text);

function disk(fault, space) {
  if (!space) return '–';
  const low = space.freeBytes + space.usedBytes < space.neededBytes;
  const label = `Its files take ${bytes(space.usedBytes)}, and may take ${bytes(space.neededBytes)}`;
  return html('span', {class: fault ? 'pill bad' : low ? 'pill warn' : '', title: label},
    bytes(space.freeBytes), low && !fault && ', low');
}

function vote(voter, index, node) {
  const down = voter.votesDown.includes(node.info.member.id);
  const [tone, words] = voter.down ? ['silent', 'is silent'] : down ? ['bad', 'votes down'] : ['good', 'votes up'];
  const label = `Sentinel ${voter.address} ${words}`;
  return html('span', {class: `vote ${tone}`, role: 'img', title: label, 'aria-label': label}, index + 1);
}

const gauge = ({usedMemory, maxMemory}) => html('span', {class: 'gauge', title: `of ${bytes(maxMemory)}`},
  html('span', {style: {width: percent(Math.min(1, usedMemory / maxMemory))}}));

export function sentinels(scene) {
  const heard = scene.sentinels.filter(voter => !voter.down && !voter.fault).length;
  const needed = Math.floor(scene.sentinels.length / 2) + 1;
  return [
    html('p', {class: 'figure'}, html('b', {}, `${heard} of ${scene.sentinels.length}`), `a failover needs ${needed}`),
    html('ul', {}, scene.sentinels.map((voter, index) => html('li', {},
      span(`vote ${voter.down ? 'silent' : 'note'}`, index + 1),
      span('address', voter.address),
      voter.leader && span('role master', 'leader'),
      opinion(voter)))),
  ];
}

function opinion(voter) {
  if (voter.fault) return pill('bad', 'out of service');
  if (voter.down) return pill('bad', 'silent');
  return voter.votesDown.length ? pill('warn', `sees ${voter.votesDown.length} down`) : pill('good', 'sees all up');
}

export function eventItem(event) {
  const time = new Date(event.timeMillis);
  return html('li', {class: TONES[event.colour]},
    html('div', {}, html('b', {}, event.name), html('time', {datetime: time.toISOString()}, moment(time, 3))),
    html('p', {}, event.text));
}
