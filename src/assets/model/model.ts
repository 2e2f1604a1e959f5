import type { Document } from '@gltf-transform/core';

/** glTF's own object model, since it already is the neutral description of a scene. */
export type Model = Document;
