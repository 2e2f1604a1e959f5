// How much evidence is enough, in bits.

/** From here a layout is believed. Searches of ordinary files find layouts with up to about this much. */
export const BELIEVED_BITS = 40;
/** What a layout needs whose entries have neither names nor signatures. */
export const ANONYMOUS_BITS = 56;
export const SURE_BITS = 90;
/** Joints with this much place the entries, whatever the files in them say of their own lengths. */
export const FIRM_CHAIN_BITS = 100;
/** Data with this much for its fit begins and ends within a few bytes of where the file has room. */
export const SNUG_BITS = 15;
