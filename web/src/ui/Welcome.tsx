import { Box, FileUp, FolderOpen, Images, Music, PackageOpen, ShieldCheck, SquareCode, WifiOff } from 'lucide-preact';
import type { JSX } from 'preact';
import { count } from '../format.js';
import { openExample, openFiles } from '../state/open.js';
import { pick } from '../state/pick.js';
import { givenScript, scripts } from '../state/scripts.js';
import { Button } from './common/Button.js';
import { Unfinished } from './Unfinished.js';

const EXAMPLES = [
  { name: 'cards.cat', title: 'Card art', about: 'A MicroProse CAT', icon: Images, kind: 'picture' },
  { name: 'game.arf', title: 'Text and sound', about: 'A Snowy ARF', icon: Music, kind: 'sound' },
  { name: 'windmill.pak', title: 'Animated model', about: 'A Far Cry PAK', icon: Box, kind: 'model' },
];

export function Welcome(): JSX.Element {
  return (
    <div class="welcome">
      <section class="welcome-intro">
        <h2>Look inside your game’s archives</h2>
        <p>Browse, preview and extract what is in them. Put your edits back, and get a verified new archive.</p>
      </section>
      <section class="welcome-drop" aria-label="Open">
        <PackageOpen size={40} strokeWidth={1.25} aria-hidden />
        <strong>Drop an archive or a game’s folder here</strong>
        <p>
          {givenScript.value
            ? `It will be read with ${givenScript.value.name}.`
            : scripts.value.length > 0
              ? `${count(scripts.value.length, 'script')} will be searched for one that reads it.`
              : 'For a format that grafs does not know, drop its QuickBMS script along with it.'}
        </p>
        <div class="buttons">
          <Button
            label="Open files"
            icon={FileUp}
            tone="primary"
            shortcut="Ctrl+O"
            onClick={() => pick('files', openFiles)}
          />
          <Button label="Open a folder" icon={FolderOpen} onClick={() => pick('folder', openFiles)} />
        </div>
      </section>
      <Unfinished />
      <section>
        <h3>Or try an example</h3>
        <div class="examples">
          {EXAMPLES.map(({ name, title, about, icon: Icon, kind }) => (
            <button key={name} type="button" onClick={() => openExample(name)}>
              <Icon class={`kind ${kind}`} size={20} aria-hidden />
              <strong>{title}</strong>
              <span>{about}</span>
            </button>
          ))}
        </div>
      </section>
      <ul class="promises">
        <li>
          <WifiOff size={16} aria-hidden /> Uploads nothing, works offline
        </li>
        <li>
          <ShieldCheck size={16} aria-hidden /> Verifies every file that it writes
        </li>
        <li>
          <SquareCode size={16} aria-hidden /> Runs QuickBMS scripts
        </li>
      </ul>
    </div>
  );
}
