/** Unity's numbers for the classes that we look into. */
export const ClassId = {
  gameObject: 1,
  texture2d: 28,
  textAsset: 49,
  audioClip: 83,
  cubemap: 89,
  monoBehaviour: 114,
  font: 128,
} as const;

function byNumber(list: string): Map<number, string> {
  return new Map([...list.matchAll(/(\d+) (\w+)/g)].map(([, number, name]) => [Number(number), name]));
}

/** Assets, whose first field is their name. */
const NAMED =
  byNumber(`21 Material, 28 Texture2D, 43 Mesh, 48 Shader, 49 TextAsset, 62 PhysicsMaterial2D, 72 ComputeShader,
  74 AnimationClip, 83 AudioClip, 84 RenderTexture, 89 Cubemap, 90 Avatar, 91 AnimatorController, 115 MonoScript,
  117 Texture3D, 121 Flare, 128 Font, 134 PhysicMaterial, 142 AssetBundle, 150 PreloadData, 152 MovieTexture,
  156 TerrainData, 187 Texture2DArray, 188 CubemapArray, 200 ShaderVariantCollection, 213 Sprite,
  221 AnimatorOverrideController, 238 NavMeshData, 240 AudioMixer, 241 AudioMixerController, 258 LightProbes,
  290 AssetBundleManifest, 319 AvatarMask, 329 VideoClip, 687078895 SpriteAtlas, 850595691 LightingSettings`);

const OTHERS = byNumber(`1 GameObject, 4 Transform, 5 TimeManager, 11 AudioManager, 13 InputManager, 20 Camera,
  23 MeshRenderer, 30 GraphicsSettings, 33 MeshFilter, 47 QualitySettings, 50 Rigidbody2D, 54 Rigidbody,
  55 PhysicsManager, 58 CircleCollider2D, 60 PolygonCollider2D, 61 BoxCollider2D, 64 MeshCollider, 65 BoxCollider,
  78 TagManager, 81 AudioListener, 82 AudioSource, 95 Animator, 96 TrailRenderer, 102 TextMesh, 104 RenderSettings,
  108 Light, 111 Animation, 114 MonoBehaviour, 120 LineRenderer, 124 FlareLayer, 129 PlayerSettings, 135 SphereCollider,
  136 CapsuleCollider, 137 SkinnedMeshRenderer, 141 BuildSettings, 143 CharacterController, 147 ResourceManager,
  157 LightmapSettings, 196 NavMeshSettings, 198 ParticleSystem, 199 ParticleSystemRenderer, 205 LODGroup,
  212 SpriteRenderer, 218 Terrain, 222 CanvasRenderer, 223 Canvas, 224 RectTransform, 225 CanvasGroup, 328 VideoPlayer`);

export function className(classId: number): string | undefined {
  return NAMED.get(classId) ?? OTHERS.get(classId);
}

export function startsWithName(classId: number): boolean {
  return NAMED.has(classId);
}
