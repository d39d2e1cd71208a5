// The command as one file of many chunks, each with the code that V8 compiled for it. A run reads only those it needs.
// The layout is a line with the stamp, a line with the index, and then the chunks. scripts/launcher.cjs reads it.
import { basename } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build, transform } from "esbuild";

/** `options` are esbuild's for a CommonJS bundle. Only modules can be split, so each chunk is converted afterwards. */
export async function pack(stamp, { supported, ...options }, finish) {
  const split = { format: "esm", splitting: true, outdir: "unwritten", banner: undefined };
  const { outputFiles } = await build({ ...options, ...split });
  const { target, minifyWhitespace, lineLimit } = options;
  const conversion = { format: "cjs", target, minifyWhitespace, lineLimit, supported };
  const chunks = {};
  const parts = [];
  let offset = 0;
  for (const { path, text } of outputFiles) {
    const { code } = await transform(withPlainExports(text), conversion);
    const source = `(function (module, require, __filename, __dirname, importMetaUrl) {"use strict";${finish(code)}\n})`;
    const compiled = compileWhole(source);
    chunks[`./${basename(path)}`] = [offset, source.length, compiled.length];
    parts.push(Buffer.from(source, "latin1"), compiled);
    offset += source.length + compiled.length;
  }
  const index = JSON.stringify({ node: `${process.version} ${process.arch}`, chunks });
  return Buffer.concat([Buffer.from(`${stamp}\n${index}\n`), ...parts]);
}

/** esbuild ends a chunk with one list of exports. It would make getters of them, which are slow to define and to call. */
function withPlainExports(text) {
  const list = [...text.matchAll(/\bexport\s*\{([\w$\s,]*)\};/g)].at(-1);
  if (!list) return text;
  const fields = list[1].replace(/([\w$]+)\s+as\s+([\w$]+)/g, "$2:$1");
  const [before, after] = [text.slice(0, list.index), text.slice(list.index + list[0].length)];
  return `${before}module.exports={__esModule:true,${fields}};${after}`;
}

/** V8 would compile each function at its first call. It takes a cache only under the flags that it was saved with. */
function compileWhole(source) {
  setFlagsFromString("--no-lazy");
  const script = new Script(source);
  setFlagsFromString("--lazy");
  return script.createCachedData();
}
