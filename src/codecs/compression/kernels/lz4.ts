import { CHECK_AND_COPY_MATCH, COPY_FEW_LITERALS, COPY_LITERALS, GIVE_UP, Kernel } from './kernel.js';

const continued = (count: string): string => `
  (loop $more
    (set $byte (load8_u $from))
    (set $from (add $from 1))
    (set ${count} (add ${count} $byte))
    (br_if $more (eq $byte 255)))
  (if (gt_u ${count} (sub $stop $at)) ${GIVE_UP})`;

export const lz4Kernel: Kernel = new Kernel(`
  (loop $sequence
    (set $token (load8_u $from))
    (set $from (add $from 1))
    (set $literals (shr_u $token 4))
    (block $copied
      (if (lt_u $literals 15) ${COPY_FEW_LITERALS} (br $copied))
      ${continued('$literals')}
      ${COPY_LITERALS})
    (if (or (ge_u $from $end) (ge_u $at $stop))
      (return (select -1 $at (or (gt_u $from $end) (gt_u $at $stop)))))

    (set $distance (load16_u $from))
    (set $from (add $from 2))
    (set $length (add (and $token 15) 4))
    (if (eq $length 19) ${continued('$length')})
    ${CHECK_AND_COPY_MATCH}
    (br_if $sequence (lt_u $from $end)))
  -1`);
