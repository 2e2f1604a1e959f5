import type { Directory, Edit, ReadContext, Rewrite } from '../../archive/index.js';
import { type Folder, folderOf, type Source } from '../../io/index.js';
import { EntryMaker, type ObjectEntry } from './entries.js';
import { readMetadata, type SerializedFile } from './metadata.js';
import { objectNames } from './names.js';

function entriesOf(file: SerializedFile, folder: Folder): ObjectEntry[] {
  const maker = new EntryMaker(file, folder);
  return objectNames(file).map((stem, index) => maker.entryOf(file.objects[index], stem));
}

export function readSerializedFile(source: Source, { folder }: ReadContext): Directory<ObjectEntry> {
  const file = readMetadata(source);
  const write = async (edit: Edit<ObjectEntry>): Promise<Rewrite<ObjectEntry>> => {
    const { archive, siblings } = (await import('./write.js')).writeObjects(file, edit.items);
    // Names come from the objects, so an edit can change them.
    const entries = entriesOf(readMetadata(archive), folderOf(siblings, folder));
    return { archive, siblings, order: edit.items.map((item, index) => ({ ...item, name: entries[index].name })) };
  };
  return {
    entries: entriesOf(file, folder),
    variant: `${file.version}, Unity ${file.engine}`,
    details: ({ row }) => ({ pathId: `${row.pathId}`, classId: row.type.classId }),
    write,
  };
}
