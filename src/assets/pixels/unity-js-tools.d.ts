declare module '@arkntools/unity-js-tools-wasm/index.browser.js' {
  const decoders: typeof import('@arkntools/unity-js-tools-wasm');
  export default decoders;
}
