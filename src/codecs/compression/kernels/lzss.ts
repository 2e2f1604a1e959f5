import { COPY_FEW_LITERALS, COPY_MATCH, Kernel } from './kernel.js';

const LARGEST_RING = 0x10000;

/** What the ring holds at first is put before the content, so no match can point outside. */
export const lzssKernel: Kernel = new Kernel(
  `
  (memory.fill (sub $start $size) $filler $size)
  (set $origin (sub (sub $ringStart $start) 1))
  (set $lengthMask (sub (shl 1 $lengthBits) 1))
  (block $finished
    (loop $group
      ;; Above the eight flags are a zero that ends a run of literals, and a one that shows when they are used up.
      (set $flags (or (load8_u $from) 0x200))
      (set $from (add $from 1))
      (loop $token
        (set $literals (ctz (xor $flags -1)))
        ${COPY_FEW_LITERALS}
        (set $flags (shr_u $flags (add $literals 1)))
        (br_if $finished (or (ge_u (add $from 1) $end) (ge_u $at $stop)))
        (br_if $group (eq $flags 1))
        (set $high (load8_u (add $from 1)))
        (set $place (or (load8_u $from) (shl (shr_u $high $lengthBits) 8)))
        (set $from (add $from 2))
        (set $distance (add (and (sub (add $origin $at) $place) (sub $size 1)) 1))
        (set $length (add (and $high $lengthMask) $minLength))
        ${COPY_MATCH}
        (br $token))))
  ;; The last flags may promise more literals than there are.
  (if (gt_u $from $end) (set $at (sub $at (sub $from $end))))
  (select $stop $at (gt_u $at $stop))`,
  ['$size', '$lengthBits', '$minLength', '$ringStart', '$filler'],
  LARGEST_RING,
);
