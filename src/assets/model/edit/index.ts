import { MemorySource } from '../../../io/index.js';
import type { EditContext } from '../../converter.js';
import { type Conversion, convertModel } from '../convert.js';
import { ChunkFile } from '../cry/chunk-file.js';
import { PROXY_NODE } from '../gltf/scene.js';
import { Job } from '../job.js';
import type { Model } from '../model.js';
import { requireSameAnimations } from './animations.js';
import { ChunkEditor, emptyModel } from './chunk-editor.js';
import { matchNodes, type NodeMatch } from './match-nodes.js';
import { MaterialEditor } from './materials.js';
import { editNodes } from './nodes.js';
import { refusal, withoutCopyNumber } from './rules.js';
import { TextureEditor } from './textures.js';

/**
 * Puts an edited model back. The original is converted again, and only what differs from that conversion is written.
 * A new model is the same thing done to an empty file.
 */
export async function applyModel(
  edited: Model,
  original: Uint8Array | undefined,
  context: EditContext,
): Promise<Uint8Array> {
  const bytes = original ?? (await emptyModel((blank) => new ChunkFile(new MemorySource(blank), new Job())));
  const convert = (collision: boolean): Promise<Conversion> =>
    convertModel(bytes, { ...context, options: { ...context.options, collision }, warn: () => {} });
  const withCollision = await convert(true);
  const hasCollision = context.options.collision || showsCollision(edited, withCollision);
  const conversion = hasCollision ? withCollision : await convert(false);

  const match = matchNodes(edited, conversion);
  if (original) {
    requireSameRig(match, conversion);
    requireSameAnimations(edited, conversion.model, match.pairs);
  } else checkStatic(edited, context);
  const chunks = new ChunkEditor(conversion.file);
  const materials = new MaterialEditor(conversion, chunks);
  await materials.match(edited, new TextureEditor(conversion, context));
  editNodes(match, { conversion, context, chunks, materials, hasCollision });
  return chunks.write(bytes);
}

function showsCollision(edited: Model, { scene }: Conversion): boolean {
  const surfaces = [...scene.materials.surfaces.values()];
  const invisible = new Set(surfaces.filter((surface) => surface.invisible).map(({ name }) => withoutCopyNumber(name)));
  for (const { name, invisible: isInvisible } of surfaces) if (!isInvisible) invisible.delete(withoutCopyNumber(name));
  const oldProxies = new Set([...scene.nodes.keys()].map(({ name }) => name).filter((name) => PROXY_NODE.test(name)));
  return edited
    .getRoot()
    .listNodes()
    .some((node) =>
      node
        .getMesh()
        ?.listPrimitives()
        .some(
          (part) =>
            oldProxies.has(node.getName()) || invisible.has(withoutCopyNumber(part.getMaterial()?.getName() ?? '\0')),
        ),
    );
}

/** The engine takes one mesh for a skeleton, and a model's skeleton cannot be changed here. */
function requireSameRig({ nodes }: NodeMatch, { scene }: Conversion): void {
  const isCharacter = [...scene.nodes.values()].some(({ node }) => node.getSkin());
  for (const { node, stored } of nodes) {
    const before = stored && scene.nodes.get(stored);
    if (!node.getMesh() || before?.node.getSkin()) continue;
    if (isCharacter && !before?.geometry) {
      throw refusal(
        `"${node.getName()}" is a second mesh, and the engine draws only one for a skeleton`,
        'Join it to the skinned mesh, and give it weights.',
      );
    }
    if (node.getSkin())
      throw refusal(`"${node.getName()}" has a skeleton that the original lacks`, 'Remove its armature.');
  }
}

function checkStatic(model: Model, { warn }: EditContext): void {
  const root = model.getRoot();
  if (!root.listNodes().some((node) => node.getMesh()))
    throw refusal('the GLB has no mesh', 'Export it with its objects.');
  const hasMorphs = root
    .listMeshes()
    .some((mesh) => mesh.listPrimitives().some((part) => part.listTargets().length > 0));
  if (root.listSkins().length + root.listAnimations().length > 0 || hasMorphs) {
    warn('a new model is static, so its skeleton, animations and morph targets were left out');
  }
}
