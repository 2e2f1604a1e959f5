// Made from scripts/*.bms, since browsers cannot read those. `npx vitest run games/scripts --update` makes it again.
export const SCRIPT_TEXTS: Readonly<Record<string, string>> = {
  'darkforces-gob': `# LucasArts GOB (Dark Forces, Jedi Knight, Mysteries of the Sith). Part of grafs, MIT licence.

idstring "GOB"
get KIND byte
if KIND == 0x20
    # Jedi Knight has a version, and names with folders.
    get VERSION long
    math NAME_SIZE = 128
else
    math NAME_SIZE = 13
endif
get TABLE_OFFSET long

goto TABLE_OFFSET
get FILES long
for i = 0 < FILES
    get OFFSET long
    get SIZE long
    getdstring NAME NAME_SIZE
    log NAME OFFSET SIZE
next i
`,
  'infinity-sav': `# Infinity engine saves (Baldur's Gate, Icewind Dale, Planescape: Torment). Part of grafs, MIT licence.

idstring "SAV V1.0"
comtype zlib
get END asize
savepos OFFSET

for OFFSET = OFFSET < END
    # The name's size counts its NUL.
    get NAME_SIZE long
    getdstring NAME NAME_SIZE
    get SIZE long
    get ZSIZE long
    savepos OFFSET
    clog NAME OFFSET ZSIZE SIZE
    math OFFSET + ZSIZE
    goto OFFSET
next
`,
};
