import type { SelectOptions } from '../library/diff.js';
import { type Inspections, inspections } from '../road/inspect.js';
import { onThreads, type ThreadOptions } from './jobs/run.js';

export type ScanOptions = SelectOptions & ThreadOptions;

export const { verifyArchive, grepArchive }: Inspections<ThreadOptions> = inspections<ThreadOptions>(onThreads);
