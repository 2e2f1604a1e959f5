declare module 'node-forge/lib/forge.js' {
  interface ByteBuffer {
    getBytes(): string;
  }

  type CreateCipher = (
    key: string,
    effectiveBits: number,
  ) => { start(iv: null): void; update(input: ByteBuffer): void; output: ByteBuffer };

  const forge: {
    rc2: { createEncryptionCipher: CreateCipher; createDecryptionCipher: CreateCipher };
    util: { createBuffer(bytes: string): ByteBuffer };
  };
  export default forge;
}

declare module 'node-forge/lib/rc2.js';
