import { baseName, type Preview, placeKey, splitExtension } from 'grafs';
import { Box, Download, PackageOpen, Replace, ScanSearch, SquareCode, Undo2, WandSparkles } from 'lucide-preact';
import type { JSX } from 'preact';
import { can, replace, revert } from '../../state/edit.js';
import { extract } from '../../state/extract.js';
import { isAsset, kindOf } from '../../state/kinds.js';
import { enter, reveal } from '../../state/navigate.js';
import { pick } from '../../state/pick.js';
import { type Row, rows, typeOf } from '../../state/rows.js';
import { givenScript, scripts } from '../../state/scripts.js';
import { place, readers } from '../../state/session.js';
import { openWorkbench, workOut } from '../../state/workbench.js';
import { Button } from '../common/Button.js';

const CLIP_TYPES = ['anm', 'caf'];

/** The model that a clip most likely moves: one that it is named after, or else the nearest character. */
function modelOf({ path }: Row): Row | undefined {
  const name = baseName(path).toLowerCase();
  const likeness = (model: Row): number => {
    const isNamesake = name.startsWith(splitExtension(baseName(model.path).toLowerCase())[0]);
    const shared = [...model.path].findIndex((letter, at) => letter !== path[at]);
    return (isNamesake ? 1000 : 0) + (typeOf(model.path) === 'chr' ? 0.5 : 0) + shared;
  };
  const models = rows.value.filter((row) => kindOf(row) === 'model' && !CLIP_TYPES.includes(typeOf(row.path)));
  return models.sort((a, b) => likeness(b) - likeness(a))[0];
}

export function Actions({ row, preview }: { row: Row; preview?: Preview }): JSX.Element {
  const { change, path } = row;
  const target = { place: place.value, path };
  const inner = [...place.value, path];
  const isThere = change?.kind !== 'remove';
  const converted = preview?.convertsTo?.slice(1).toUpperCase();
  const model = CLIP_TYPES.includes(typeOf(path)) ? modelOf(row) : undefined;
  const reader = readers.value.get(placeKey(inner));
  const isUnknown = isThere && preview && !preview.media && !preview.format && !converted && !reader && row.size > 0;
  const script = isThere && !isAsset(row) && !preview?.media && !reader ? givenScript.value : undefined;
  const opens = preview?.format || reader || (isUnknown && !script && scripts.value.length > 0);
  return (
    <div class="preview-actions">
      {model && (
        <Button
          label={`Show ${baseName(model.path)}`}
          icon={Box}
          tone="primary"
          onClick={() => reveal([...place.value, model.path])}
        />
      )}
      {isThere && opens && (
        <Button
          label="Open"
          icon={PackageOpen}
          tone={preview?.media || model ? undefined : 'primary'}
          onClick={() => enter(inner)}
        />
      )}
      {script && (
        <Button
          label={`Open with ${script.name}`}
          icon={PackageOpen}
          tone={opens ? undefined : 'primary'}
          onClick={() => enter(inner, script)}
        />
      )}
      {isThere && (place.value.length > 0 || change) && (
        <Button label="Download" icon={Download} onClick={() => extract([row], false, 'file')} />
      )}
      {isThere && converted && (
        <Button label={`As ${converted}`} icon={Download} onClick={() => extract([row], true, 'file')} />
      )}
      {can('replace') && (place.value.length > 0 || preview?.media || converted) && (
        <Button label="Replace…" icon={Replace} onClick={() => pick('file', ([file]) => replace(row, file))} />
      )}
      {change && <Button label="Take back" icon={Undo2} onClick={() => revert([change])} />}
      {isUnknown && (
        <>
          <Button label="Work it out" icon={WandSparkles} onClick={() => workOut(target)} />
          <Button label="Scan for files" icon={ScanSearch} onClick={() => enter(inner, 'scan')} />
          <Button label="Study" icon={SquareCode} text="icon" onClick={() => openWorkbench(target)} />
        </>
      )}
    </div>
  );
}
