// Drives one page for Browser.java. Each line in is a JSON array of an action and its arguments, and gets a line out.
const readline = require('node:readline');
const puppeteer = require('puppeteer-core');

const [program, profile] = process.argv.slice(2);

// Neither may look up a name, so nothing leaves the machine.
const BROWSERS = {
  'chromium': {
    browser: 'chrome',
    args: [
      '--disable-gpu', '--disable-component-update', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
    ],
  },
  'firefox-esr': {browser: 'firefox', extraPrefsFirefox: {'network.dns.disabled': true}},
};

// These run in the page.

/** The text that sticks out of the window, or of something that clips it. The events are meant to scroll. */
function cutOff() {
  const clips = element => element === document.documentElement || getComputedStyle(element).overflow !== 'visible';
  const isCut = element => {
    const box = element.getBoundingClientRect();
    for (let outer = element.parentElement; outer; outer = outer.parentElement) {
      const frame = outer.getBoundingClientRect();
      if (clips(outer) && (box.right > frame.right + 1 || box.bottom > frame.bottom + 1)) return true;
    }
    return false;
  };
  return [...document.querySelectorAll('td, th, .pill, .finding, .figure, .address, .switch')]
    .filter(element => element.checkVisibility() && isCut(element)).map(element => element.textContent).join('\n');
}

/** The least contrast of any coloured words with their background, as WCAG defines it, in either theme. */
function leastContrast() {
  const canvas = new OffscreenCanvas(1, 1).getContext('2d');
  const luminance = colour => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(value => value / 255)
      .map(value => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const contrast = words => {
    const ground = getComputedStyle(words.closest('.pill, .finding')).backgroundColor;
    const ratio = luminance(getComputedStyle(words).color) / luminance(ground);
    return Math.max(ratio, 1 / ratio);
  };
  return Math.min(...['dark', 'light'].flatMap(theme => {
    document.documentElement.style.colorScheme = theme;
    return [...document.querySelectorAll('.pill, .finding b')].map(contrast);
  }));
}

async function main() {
  const browser = await puppeteer.launch({
    executablePath: `/usr/bin/${program}`, userDataDir: profile, timeout: 120_000, ...BROWSERS[program],
  });
  const [page] = await browser.pages();
  page.setDefaultTimeout(90_000);
  const actions = {
    open: address => page.goto(address).then(() => ''),
    resize: (width, height) => page.setViewport({width, height}),
    evaluate: script => page.evaluate(script),
    cutOff: () => page.evaluate(cutOff),
    leastContrast: () => page.evaluate(leastContrast),
    photograph: path => page.screenshot({path, fullPage: true}).then(() => ''),
  };
  try {
    for await (const line of readline.createInterface({input: process.stdin})) {
      const [action, ...rest] = JSON.parse(line);
      console.log(JSON.stringify(String(await actions[action](...rest))));
    }
  } finally {
    await browser.close();
  }
}

main();
