// Parses the command line and hands over to one subcommand.
import { parseArgs } from 'node:util';

const USAGE = `usage: spine-oracle <command> ...
  sample  SKELETON [--atlas A] [--animation N] [--skin S] [--fps 12]
  conform --bin RIGFARM DIR... [--versions 4.3,4.2] [--only TEXT] [--tolerance 0.01] [--fps 12] [--jobs 2] [--takes N]
  encode  SKELETON.json --out FILE.skel [--nonessential false]
  invent  DIR [--versions 4.3,4.2] [--count 10] [--seed 1]
  draw    SKELETON --out DIR [--atlas A] [--animation N] [--skin S] [--fps 12] [--max 256] [--viewport=x,y,w,h]`;

// A numeric default makes the option a positive number; null makes it an optional string.
const COMMANDS = {
  sample: { atlas: null, animation: null, skin: null, fps: 12 },
  conform: { bin: null, versions: null, only: null, tolerance: 0.01, fps: 12, jobs: 2, takes: null },
  encode: { out: null, nonessential: null },
  invent: { versions: null, count: 10, seed: 1 },
  draw: { out: null, atlas: null, animation: null, skin: null, fps: 12, max: 256, viewport: null },
};

function parse(args, defaults) {
  // Every option takes a value, and a value may start with a dash (--viewport -10,0,20,20).
  const joined = [];
  for (let i = 0; i < args.length; i++) {
    const takesNext = /^--[^=]+$/.test(args[i]) && i + 1 < args.length;
    joined.push(takesNext ? `${args[i]}=${args[++i]}` : args[i]);
  }
  const options = Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: 'string' }]));
  const { values, positionals } = parseArgs({ args: joined, options, allowPositionals: true });
  const parsed = { ...defaults, ...values };
  for (const name of Object.keys(values).filter((name) => defaults[name] !== null)) {
    parsed[name] = Number(values[name]);
    if (!(parsed[name] > 0 && Number.isFinite(parsed[name]))) throw new Error(`--${name} needs a positive number`);
  }
  return [positionals, parsed];
}

try {
  const [command, ...args] = process.argv.slice(2);
  if (!Object.hasOwn(COMMANDS, command)) throw new Error(USAGE);
  const [paths, options] = parse(args, COMMANDS[command]);
  if (paths.length === 0 || (paths.length > 1 && command !== 'conform')) throw new Error(USAGE);
  const { run } = await import(`./${command}.js`);
  process.exitCode = (await run(command === 'conform' ? paths : paths[0], options)) ?? 0;
} catch (error) {
  console.error(`spine-oracle: ${error.message}`);
  process.exitCode = 2;
}
