import type { Command, Generator } from '../compile/generator.js';
import { textOf, type Value } from '../language/values.js';
import { logToFile, logToMemory } from '../runtime/log.js';
import type { Machine } from '../runtime/machine.js';
import type { Token } from '../syntax/tokens.js';

/** Whether some SavePos assigns the variable, which tells MultiEx's field positions from a file number and XSIZE. */
function isSavedPosition(generator: Generator, token: Token | undefined): boolean {
  const name = token?.text.toLowerCase();
  return (
    name !== undefined &&
    generator.statements.some(({ command, args }) => command === 'savepos' && args[0]?.text.toLowerCase() === name)
  );
}

interface Operands {
  storedSize: Token;
  size?: Token;
  file?: Token;
  blockSize?: Token;
  places?: Token[];
}

function logOperands(generator: Generator, [storedSize, ...rest]: Token[]): Operands {
  const isClassic = rest.length > 2 || (rest.length === 2 && rest.some((token) => isSavedPosition(generator, token)));
  return isClassic
    ? { storedSize, places: rest.slice(0, 2), file: rest[2] }
    : { storedSize, file: rest[0], blockSize: rest[1] };
}

function clogOperands(_: Generator, [storedSize, ...rest]: Token[]): Operands {
  if (rest.length < 4) return { storedSize, size: rest[0], file: rest[1], blockSize: rest[2] };
  return { storedSize, size: rest[2], places: [rest[0], rest[1], rest[3]], file: rest[4] };
}

function log(operandsOf: typeof logOperands): Command[1] {
  return (generator, [name, offset, ...rest]) => {
    const { storedSize, size, file, blockSize, places } = operandsOf(generator, rest);
    const fields = Object.entries({
      file: generator.file(file),
      offset: generator.value(offset),
      storedSize: generator.value(storedSize),
      size: generator.optional(size),
      blockSize: generator.optional(blockSize),
      places: places && `[${places.map((place) => generator.value(place))}]`,
    });
    const given = `{${fields.map(([key, code]) => `${key}:${code ?? 'void 0'}`)}}`;
    const memory = generator.memoryFile(name);
    generator.resumable();
    generator.cost += 100;
    generator.emit(
      memory ? generator.call(logToMemory, memory, given) : generator.call(logToFile, generator.value(name), given),
    );
  };
}

/** In the order of their numbers, from -1. */
const DIRECTIONS = [/before|prefix/i, /append/i, /overwrite/i, /insert/i];

function append(machine: Machine, direction?: Value): void {
  if (direction === undefined) {
    machine.append = machine.append === undefined ? 0 : undefined;
    return;
  }
  const named = DIRECTIONS.findIndex((word) => word.test(textOf(direction)));
  machine.append = named >= 0 ? named - 1 : Math.max(Math.min(machine.int(direction), 2), -1);
}

export const LOG_COMMANDS: Record<string, Command> = {
  log: [3, log(logOperands)],
  clog: [4, log(clogOperands)],
  append: [0, (generator, [direction]) => generator.emit(generator.call(append, generator.optional(direction)))],
};
