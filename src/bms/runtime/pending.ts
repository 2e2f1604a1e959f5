/** Thrown by a statement that must wait for code to load, before it has changed anything. It then runs again. */
export class Pending {
  readonly promise: Promise<unknown>;

  constructor(promise: Promise<unknown>) {
    this.promise = promise;
  }
}
