import midi, { type MidiEvent } from 'midi-file';
import { Cursor, GrafsError, latin1Text } from '../../../io/index.js';
import { type Converter, defineConverter } from '../../converter.js';

/* After the header, each event is a byte with a flag for a delay, a type and a channel, then its values. */
const EVENT = { release: 0, play: 1, bend: 2, system: 3, controller: 4, measure: 5, end: 6, unused: 7 };
/** MIDI's controllers by those of MUS. Number 0 changes the instrument. */
const CONTROLLERS = [undefined, 0, 1, 7, 10, 11, 91, 93, 64, 67, 120, 123, 126, 127, 121];
/** Percussion is on channel 15, and in MIDI on 9. */
const CHANNELS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15, 9];
/** Together they make the 140 ticks a second of Doom. */
const TICKS_PER_BEAT = 70;
const MICROSECONDS_PER_BEAT = 500_000;
const MAX_DELTA = 2 ** 28 - 1;
const MAX_EVENTS = 1_000_000;

export const doomMus: Converter<'sound'> = defineConverter({
  id: 'doom-mus',
  title: 'Doom score',
  kind: 'sound',
  games: ['Doom', 'Heretic', 'Hexen', 'Strife'],
  extensions: ['.mus'],
  output: '.mid',
  detect: (head) => latin1Text(head.subarray(0, 4)) === 'MUS\x1a',

  decode(bytes) {
    const header = { format: 0, numTracks: 1, ticksPerBeat: TICKS_PER_BEAT } as const;
    const file = midi.writeMidi({ header, tracks: [readScore(bytes)] });
    return [{ asset: { extension: '.mid', bytes: Uint8Array.from(file) } }];
  },
});

function readScore(bytes: Uint8Array): MidiEvent[] {
  const cursor = new Cursor(bytes, 6);
  cursor.position = cursor.u16('the header');
  const events: MidiEvent[] = [
    { deltaTime: 0, meta: true, type: 'setTempo', microsecondsPerBeat: MICROSECONDS_PER_BEAT },
  ];
  const velocities = CHANNELS.map(() => 127);
  let deltaTime = 0;
  while (cursor.remaining > 0) {
    const byte = cursor.u8();
    const type = (byte >> 4) & 7;
    if (type === EVENT.end) break;
    const event = readEvent(cursor, type, { deltaTime, channel: CHANNELS[byte & 15] }, velocities);
    if (event) {
      if (events.push(event) > MAX_EVENTS) throw new GrafsError('limit', `it has more than ${MAX_EVENTS} events`);
      deltaTime = 0;
    }
    if (byte & 0x80) deltaTime = Math.min(deltaTime + readDelay(cursor), MAX_DELTA);
  }
  return [...events, { deltaTime, meta: true, type: 'endOfTrack' }];
}

function readDelay(cursor: Cursor): number {
  let delay = 0;
  for (let byte = 0x80; byte & 0x80; delay = delay * 128 + (byte & 0x7f)) byte = cursor.u8('a delay');
  return delay;
}

function readEvent(
  cursor: Cursor,
  type: number,
  common: { deltaTime: number; channel: number },
  velocities: number[],
): MidiEvent | undefined {
  if (type === EVENT.measure) return undefined;
  const first = cursor.u8('an event');
  const readValue = (): number => Math.min(cursor.u8('an event'), 127);
  switch (type) {
    case EVENT.release:
      return { ...common, type: 'noteOff', noteNumber: first & 0x7f, velocity: 0 };
    case EVENT.play:
      // A note with no velocity has that of the channel's last.
      if (first & 0x80) velocities[common.channel] = readValue();
      return { ...common, type: 'noteOn', noteNumber: first & 0x7f, velocity: velocities[common.channel] };
    case EVENT.bend:
      return { ...common, type: 'pitchBend', value: (first - 128) * 64 };
    case EVENT.unused:
      return undefined;
  }
  const value = type === EVENT.controller ? readValue() : 0;
  if (type === EVENT.controller && first === 0) return { ...common, type: 'programChange', programNumber: value };
  const controllerType = CONTROLLERS[first];
  return controllerType === undefined ? undefined : { ...common, type: 'controller', controllerType, value };
}
