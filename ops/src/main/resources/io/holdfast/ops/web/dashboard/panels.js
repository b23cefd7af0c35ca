// The parts of the page that show the cluster as it is now.
import {bytes, count, exact, html, percent, plural, span, sum} from './dom.js';

const SLOTS = 16384;
const MOST_RANGES = 3;
const COLUMNS = ['Node', 'Role', 'State', 'Votes', 'Lag', 'Ops/s', 'Keys', 'Memory'];
const TONES = {DANGER: 'bad', WARNING: 'warn', NOTE: 'note', RED: 'bad', YELLOW: 'warn', GREEN: 'good', CYAN: 'note'};
const CLOCK = new Intl.DateTimeFormat('en-GB', {
  hour: '2-digit', minute: '2-digit', second: '2-digit', fractionalSecondDigits: 3,
});

const width = range => range.last - range.first + 1;
const colour = index => `oklch(68% 0.12 ${185 + 77 * index})`;

export const pill = (tone, text) => span(`pill ${tone}`, text);

export const verdict = scene => pill(TONES[scene.verdict.style], scene.verdict.text);

export const findings = scene => scene.findings.map(finding =>
  html('p', {class: `finding ${TONES[finding.level]}`}, html('b', {}, finding.problem), ' ', finding.advice));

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
      shardHeading(view, index),
      view.nodes.map(node => nodeRow(scene, view.shard, node, rates.get(node.info.member.id))))));
}

function shardHeading({shard, waiting}, index) {
  const ranges = shard.slots.map(range => `${range.first}–${range.last}`);
  const where = ranges.length > MOST_RANGES ? `in ${ranges.length} ranges` : ranges.join(', ');
  const owned = ranges.length ? `${plural(sum(shard.slots, width), 'slot')} (${where})` : 'no slots';
  return html('tr', {}, html('th', {colspan: COLUMNS.length, scope: 'rowgroup'},
    html('i', {style: {background: colour(index)}}),
    html('b', {}, shard.name),
    span('faint', `${owned} · epoch ${shard.epoch}`),
    shard.move && pill('note', 'moving slots'),
    waiting && pill('bad', waiting)));
}

function nodeRow(scene, shard, node, rate) {
  const figures = scene.figures[node.info.member.id];
  const lag = scene.figures[shard.master.id]?.lag[node.info.address];
  const role = node.master ? 'master' : node.info.standby ? 'standby' : 'replica';
  return html('tr', {}, [
    span('address', node.info.address),
    span(`role ${role}`, role),
    state(scene.states[node.info.member.id]),
    scene.sentinels.map((voter, index) => vote(voter, index, node)),
    lag === undefined ? '–' : bytes(lag),
    rate?.commands === undefined ? '–' : count(rate.commands),
    figures ? count(figures.keys) : '–',
    figures ? [bytes(figures.usedMemory), gauge(figures)] : '–',
  ].map(content => html('td', {}, content)));
}

const state = ({style, text}) => pill(TONES[style], text);

function vote(voter, index, node) {
  const down = voter.votesDown.includes(node.info.member.id);
  const [tone, words] = voter.down ? ['silent', 'is silent'] : down ? ['bad', 'votes down'] : ['good', 'votes up'];
  const label = `Sentinel ${voter.address} ${words}`;
  return html('span', {class: `vote ${tone}`, role: 'img', title: label, 'aria-label': label}, index + 1);
}

const gauge = ({usedMemory, maxMemory}) => html('span', {class: 'gauge', title: `of ${bytes(maxMemory)}`},
  html('span', {style: {width: percent(Math.min(1, usedMemory / maxMemory))}}));

export function sentinels(scene) {
  const heard = scene.sentinels.filter(voter => !voter.down).length;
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
  if (voter.down) return pill('bad', 'silent');
  return voter.votesDown.length ? pill('warn', `sees ${voter.votesDown.length} down`) : pill('good', 'sees all up');
}

export function eventItem(event) {
  const time = new Date(event.timeMillis);
  const day = time.toDateString() === new Date().toDateString() ? '' : `${time.toLocaleDateString()} `;
  return html('li', {class: TONES[event.colour]},
    html('div', {}, html('b', {}, event.name), html('time', {datetime: time.toISOString()}, day + CLOCK.format(time))),
    html('p', {}, event.text));
}
