// TypeScript describes WebAssembly only among the browser's globals. This is the part that the sandbox uses.

export interface WasmModule {
  readonly [Symbol.toStringTag]: 'WebAssembly.Module'
}

export interface WasmMemory {
  readonly buffer: ArrayBuffer
}

interface WasmApi {
  compile(bytes: Uint8Array): Promise<WasmModule>
  Module: { exports(module: WasmModule): { name: string; kind: string }[] }
  Instance: new (module: WasmModule, imports: object) => { exports: { _start(): void; memory?: WasmMemory } }
}

export const wasm = Reflect.get(globalThis, 'WebAssembly') as unknown as WasmApi
