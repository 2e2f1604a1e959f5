/** The other side of a page and its worker. */
interface Port {
  postMessage(message: unknown): void;
  addEventListener(type: 'message', listener: (event: MessageEvent) => void): void;
}

type Message =
  | { id: number; method: string; args: unknown[] }
  | { id: number; method?: undefined; result?: unknown; error?: { name: string; message: string; hint?: string } };

/** Lets the other side call `own`'s methods, and returns an object that calls the other side's. */
export function connect<Other extends object>(port: Port, own: object): Other {
  const waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  let lastId = 0;
  port.addEventListener('message', async ({ data }: MessageEvent<Message>) => {
    const { id } = data;
    if (data.method === undefined) {
      if (data.error) waiting.get(id)?.reject(Object.assign(new Error(), data.error));
      else waiting.get(id)?.resolve(data.result);
      waiting.delete(id);
      return;
    }
    try {
      port.postMessage({ id, result: await Reflect.get(own, data.method)(...data.args) });
    } catch (error) {
      const { name, message, hint } = error as Error & { hint?: string };
      port.postMessage({ id, error: { name, message, hint } });
    }
  });
  const call = (method: string, args: unknown[]): Promise<unknown> =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, { resolve, reject });
      port.postMessage({ id: lastId, method, args });
    });
  return new Proxy({} as Other, {
    get:
      (_, method: string) =>
      (...args: unknown[]) =>
        call(method, args),
  });
}
