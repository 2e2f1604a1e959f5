import { parentPort, workerData } from 'node:worker_threads';
import { versionOfSource } from '../commit/version.js';
import { FileSource } from './file-source.js';

const file = new FileSource(workerData);
void versionOfSource(file).then((version) => {
  file.close();
  parentPort?.postMessage(version);
});
