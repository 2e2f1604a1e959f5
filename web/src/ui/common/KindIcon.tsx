import { Box, File, FileText, Image, Music, Package } from 'lucide-preact';
import type { JSX } from 'preact';
import { kindOf } from '../../state/kinds.js';
import type { Row } from '../../state/rows.js';
import { place, recognised } from '../../state/session.js';

const ICONS = { picture: Image, model: Box, sound: Music, text: FileText, archive: Package, other: File };

export function KindIcon({ row, size = 16 }: { row: Row; size?: number }): JSX.Element {
  const known = place.value.length === 0 ? recognised.value.get(row.path) : undefined;
  const kind = known && !known.isMinor && kindOf(row) !== 'model' ? 'archive' : kindOf(row);
  const Icon = ICONS[kind];
  return <Icon class={`kind ${kind}`} size={size} strokeWidth={size > 24 ? 1.25 : 2} aria-hidden />;
}
