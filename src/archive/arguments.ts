import { GrafsError } from '../io/index.js';

// Many callers write plain JavaScript, where no type checker stops a wrong argument.

export function wrongArgument(what: string, expected: string, value: unknown, hint?: string): GrafsError {
  const found = value === null ? 'null' : typeof value;
  return new GrafsError('usage', `${what} must be ${expected}, not ${found}`, { hint });
}

export function requireText(value: unknown, what: string): string {
  if (typeof value === 'string') return value;
  throw wrongArgument(what, 'a string', value);
}

export function requireObject<Value>(value: Value, what: string): Value & object {
  if (typeof value === 'object' && value !== null) return value;
  throw wrongArgument(what, 'an object', value);
}
