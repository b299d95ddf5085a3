// Runs a Rust test program that was built for wasm32-unknown-unknown. That target can't print, so a test that fails
// ends it with a trap, and the stack names the test.

const { readFileSync } = require('node:fs');

Error.stackTraceLimit = 30;
const { exports: program } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(process.argv[2])));
process.exitCode = /** @type {(argc: number, argv: number) => number} */ (program.main)(0, 0);
