import { CHECK_AND_COPY_MATCH, COPY_FEW_LITERALS, COPY_LITERALS, GIVE_UP, Kernel } from './kernel.js';

/** Reads `$count` from the bits of the first byte in `mask`, and from further bytes if those are zero. */
const readCount = (mask: number | string): string => `
  (set $count (and $first ${mask}))
  (if (eqz $count)
    (set $count ${mask})
    (loop $more
      (set $byte (load8_u $from))
      (set $from (add $from 1))
      (set $count (add $count (select $byte 255 $byte)))
      (br_if $more (eqz $byte)))
    (if (gt_u $count (sub $stop $start)) ${GIVE_UP}))`;

const RUN_OF_LITERALS = `(if (gt_u (add $at $literals) $stop) ${GIVE_UP}) ${COPY_LITERALS}`;

export const lzo1xKernel: Kernel = new Kernel(`
  (if (gt_u (load8_u $from) 17)
    (set $literals (sub (load8_u $from) 17))
    (set $from (add $from 1))
    ${RUN_OF_LITERALS})
  (loop $instruction
    (if (gt_u (add $from 3) $end) ${GIVE_UP})
    (set $first (load8_u $from))
    (set $from (add $from 1))
    (block $match
      ;; Near and middle matches are the commonest, and share one path that has no branch to mispredict.
      (if (gt_u $first 32)
        (set $isNear (ge_u $first 64))
        (set $word (load16_u $from))
        (set $from (sub (add $from 2) $isNear))
        (set $length (select (add (shr_u $first 5) 1) (sub $first 30) $isNear))
        (set $distance (add 1 (select
          (add (and (shr_u $first 2) 7) (shl (and $word 255) 3))
          (shr_u $word 2)
          $isNear)))
        (set $last (select $first $word $isNear))
        (br $match))
      (if (lt_u $first 16)
        (if (eqz $literals)
          ${readCount(15)}
          (set $literals (add $count 3))
          ${RUN_OF_LITERALS}
          (br $instruction))
        (set $length (select 3 2 (gt_u $literals 3)))
        (set $distance (add (add (shr_u $first 2) (shl (load8_u $from) 2)) (select 0x801 1 (gt_u $literals 3))))
        (set $from (add $from 1))
        (set $last $first)
        (br $match))
      (set $isMiddle (eq $first 32))
      ${readCount('(select 31 7 $isMiddle)')}
      (set $length (add $count 2))
      (set $last (load16_u $from))
      (set $from (add $from 2))
      (set $distance (add (shr_u $last 2) (select 1 (add 0x4000 (shl (and $first 8) 11)) $isMiddle)))
      (if (and (eqz $isMiddle) (eq $distance 0x4000))
        (return (select -1 $at (or (gt_u $from $end) (gt_u $at $stop))))))
    ${CHECK_AND_COPY_MATCH}
    (set $literals (and $last 3))
    ${COPY_FEW_LITERALS}
    (br $instruction))
  -1`);
