const UNITS = ['kB', 'MB', 'GB', 'TB'];
const numbers = new Intl.NumberFormat('en');

export function grouped(value: number): string {
  return numbers.format(value);
}

export function count(value: number, one: string, many = `${one}s`): string {
  return `${grouped(value)} ${value === 1 ? one : many}`;
}

export function byteSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  // From 999,950 on, a number rounds up to the next unit.
  const power = Math.min(Math.floor(Math.log10(bytes / 0.99995) / 3 + 1e-12), UNITS.length);
  return `${(bytes / 1000 ** power).toFixed(1)} ${UNITS[power - 1]}`;
}

export function hex(value: number, digits = 0): string {
  return value.toString(16).toUpperCase().padStart(digits, '0');
}
