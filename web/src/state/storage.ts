// Some private windows block storage. Then nothing is remembered, and all else works.

export function recall(key: string): string | undefined {
  try {
    return localStorage.getItem(`grafs-${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Returns whether it was stored. */
export function remember(key: string, value: string): boolean {
  try {
    localStorage.setItem(`grafs-${key}`, value);
    return true;
  } catch {
    return false;
  }
}

export function forget(key: string): void {
  try {
    localStorage.removeItem(`grafs-${key}`);
  } catch {}
}

export function rememberedKeys(): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith('grafs-') ? key.slice('grafs-'.length) : []));
  } catch {
    return [];
  }
}
