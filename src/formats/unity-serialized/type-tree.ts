import { type Cursor, GrafsError, UTF8, untilNul } from '../../io/index.js';

/** A field of an object, as Unity describes it. It is plain data, so that it can be posted to a worker. */
export interface TypeNode {
  type: string;
  name: string;
  /** The bytes of a field without children. */
  size: number;
  /** Its children are a count, and the element that follows that many times. */
  isArray: boolean;
  /** Padding to four bytes follows it. */
  isAligned: boolean;
  children: TypeNode[];
}

/** The names that every Unity knows. A tree refers to one by its offset in this list, with a NUL after each. */
const COMMON_NAMES = `AABB,AnimationClip,AnimationCurve,AnimationState,Array,Base,BitField,bitset,bool,char,ColorRGBA,\
Component,data,deque,double,dynamic_array,FastPropertyName,first,float,Font,GameObject,Generic Mono,GradientNEW,GUID,\
GUIStyle,int,list,long long,map,Matrix4x4f,MdFour,MonoBehaviour,MonoScript,m_ByteSize,m_Curve,m_EditorClassIdentifier,\
m_EditorHideFlags,m_Enabled,m_ExtensionPtr,m_GameObject,m_Index,m_IsArray,m_IsStatic,m_MetaFlag,m_Name,\
m_ObjectHideFlags,m_PrefabInternal,m_PrefabParentObject,m_Script,m_StaticEditorFlags,m_Type,m_Version,Object,pair,\
PPtr<Component>,PPtr<GameObject>,PPtr<Material>,PPtr<MonoBehaviour>,PPtr<MonoScript>,PPtr<Object>,PPtr<Prefab>,\
PPtr<Sprite>,PPtr<TextAsset>,PPtr<Texture>,PPtr<Texture2D>,PPtr<Transform>,Prefab,Quaternionf,Rectf,RectInt,RectOffset,\
second,set,short,size,SInt16,SInt32,SInt64,SInt8,staticvector,string,TextAsset,TextMesh,Texture,Texture2D,Transform,\
TypelessData,UInt16,UInt32,UInt64,UInt8,unsigned int,unsigned long long,unsigned short,vector,Vector2f,Vector3f,\
Vector4f,m_ScriptingClassIdentifier,Gradient,Type*,int2_storage,int3_storage,BoundsInt,m_CorrespondingSourceObject,\
m_PrefabInstance,m_PrefabAsset,FileSize,Hash128,RenderingLayerMask,fixed_array,EntityId,`;
const IS_COMMON = 0x80000000;
const ALIGNED = 0x4000;
const MAX_NAME_BYTES = 1024;

/** A count of nodes, the size of their names, the nodes with their depths in order, and the names. */
export function readTypeTree(cursor: Cursor, version: number): TypeNode | undefined {
  const nodeBytes = version >= 19 ? 32 : 24;
  const [count, namesBytes] = [cursor.u32('a type tree'), cursor.u32('a type tree')];
  cursor.expect(count, nodeBytes, 'a type tree');
  const start = cursor.position;
  const names = cursor.source.read(start + count * nodeBytes, namesBytes, 'a type tree');
  const nameAt = (offset: number): string => {
    if (offset < IS_COMMON) return UTF8.decode(untilNul(names.subarray(offset, offset + MAX_NAME_BYTES)));
    const from = offset - IS_COMMON;
    return from < COMMON_NAMES.length ? COMMON_NAMES.slice(from, COMMON_NAMES.indexOf(',', from)) : `unknown${from}`;
  };
  const parents: TypeNode[] = [];
  for (let index = 0; index < count; index++) {
    cursor.position = start + index * nodeBytes + 2;
    const [depth, flags, type, name, size] = [
      cursor.u8(),
      cursor.u8(),
      nameAt(cursor.u32()),
      nameAt(cursor.u32()),
      cursor.i32(),
    ];
    const node: TypeNode = {
      type,
      name,
      size: Math.max(0, size),
      isArray: Boolean(flags & 1),
      isAligned: Boolean(cursor.skip(4).u32() & ALIGNED),
      children: [],
    };
    if (depth > parents.length || (depth === 0) !== (index === 0))
      throw new GrafsError('damaged', 'a type tree is not valid', { offset: start });
    parents[depth - 1]?.children.push(node);
    parents.length = depth;
    parents.push(node);
  }
  cursor.position = start + count * nodeBytes + namesBytes;
  return parents[0];
}

/** The array that a field is, or that it wraps, as strings and vectors do. */
export function arrayOf(node: TypeNode): TypeNode | undefined {
  const array = node.children.length === 1 ? node.children[0] : node;
  return array.isArray && array.children.length === 2 ? array : undefined;
}
