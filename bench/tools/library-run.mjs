// Loads a project through the library, as a program that embeds Mapwright would.

const { run } = await import('../../dist/index.js');
console.log(JSON.stringify(await run({ dir: process.argv[2], onProgress: () => {} })));
