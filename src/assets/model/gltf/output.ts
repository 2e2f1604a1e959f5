import type { Accessor, GLTF } from '@gltf-transform/core';
import type { Job } from '../job.js';
import { Document, Logger } from './transform.js';

type Values = Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer> | Uint16Array<ArrayBuffer> | Uint8Array<ArrayBuffer>;

/** Roughly what an accessor costs in memory beside its values. */
const ACCESSOR_BYTES = 2048;
const SILENT = new Logger(Logger.Verbosity.SILENT);

/** The glTF document being built. */
export class Output {
  readonly document: Document = new Document().setLogger(SILENT);
  readonly job: Job;
  private readonly shared = new Map<string, Accessor>();

  constructor(job: Job) {
    this.job = job;
    this.document.getRoot().getAsset().generator = 'grafs';
  }

  accessor(type: GLTF.AccessorType, values: Values): Accessor {
    this.job.spend(values.byteLength + ACCESSOR_BYTES);
    for (let at = 0; at < values.length; at++) if (!Number.isFinite(values[at])) values[at] = 0;
    // A buffer is made on first use, since glTF forbids an empty one.
    const buffer = this.document.getRoot().listBuffers()[0] ?? this.document.createBuffer();
    return this.document.createAccessor('', buffer).setType(type).setArray(values);
  }

  /** One accessor for all who ask with the same values. A character's hundreds of clips repeat many. */
  sharedAccessor(type: GLTF.AccessorType, values: Values): Accessor {
    const key = `${type} ${values.join()}`;
    const accessor = this.shared.get(key) ?? this.accessor(type, values);
    this.shared.set(key, accessor);
    return accessor;
  }
}
