import { VolumeX } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Placeholder } from '../common/Placeholder.js';
import { useObjectUrl } from '../common/use-answer.js';

const BARS = 240;
/** Enough for an outline, at a fraction of the memory. */
const OUTLINE_RATE = 8000;
const OUTLINED_BYTES = 64 * 2 ** 20;

/** An SVG path with one upright line for each slice of the sound, as tall as its loudest sample. */
async function outlineOf(blob: Blob): Promise<string> {
  const sound = await new OfflineAudioContext(1, 1, OUTLINE_RATE).decodeAudioData(await blob.arrayBuffer());
  const peaks = new Float32Array(BARS);
  for (let channel = 0; channel < sound.numberOfChannels; channel++) {
    sound.getChannelData(channel).forEach((sample, at) => {
      const bar = Math.floor((at * BARS) / sound.length);
      peaks[bar] = Math.max(peaks[bar], Math.abs(sample));
    });
  }
  return Array.from(
    peaks,
    (peak, bar) => `M${bar + 0.5} ${-(peak + 0.005).toFixed(3)}V${(peak + 0.005).toFixed(3)}`,
  ).join('');
}

export function AudioView({ blob }: { blob: Blob }): JSX.Element {
  const url = useObjectUrl(blob);
  const audio = useRef<HTMLAudioElement>(null);
  const [unplayable, setUnplayable] = useState<string>();
  const [outline, setOutline] = useState<string>();
  const [played, setPlayed] = useState(0);
  useEffect(() => {
    if (blob.size <= OUTLINED_BYTES) outlineOf(blob).then(setOutline, () => setOutline(undefined));
  }, [blob]);
  if (url && unplayable === url) {
    return (
      <Placeholder icon={VolumeX} title="This browser cannot play this sound">
        <p>Download it, and open it in an audio editor.</p>
      </Placeholder>
    );
  }
  const seek = ({ clientX, currentTarget }: PointerEvent): void => {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    const player = audio.current;
    if (player && Number.isFinite(player.duration)) player.currentTime = ((clientX - left) / width) * player.duration;
  };
  return (
    <div class="player">
      <svg
        class="waveform"
        role="img"
        aria-label="Waveform"
        viewBox={`0 -1.05 ${BARS} 2.1`}
        preserveAspectRatio="none"
        onPointerDown={seek}
      >
        <rect y={-1.05} width={played * BARS} height={2.1} />
        {outline && <path d={outline} />}
      </svg>
      {url && (
        // biome-ignore lint/a11y/useMediaCaption: a game's sounds come without captions
        <audio
          ref={audio}
          controls
          src={url}
          aria-label="Sound"
          onError={() => setUnplayable(url)}
          onTimeUpdate={({ currentTarget }) => setPlayed(currentTarget.currentTime / currentTarget.duration || 0)}
        />
      )}
    </div>
  );
}
