// Retick's bundler gives a .wasm file as its bytes.
declare module "box2d-wasm/dist/es/Box2D.wasm" {
  const bytes: ArrayBuffer;
  export default bytes;
}
