#!/usr/bin/env node
// The `systole` command. It runs the chunks of cli.pack that it needs, with the code that V8 compiled at build time.
// The syntax here is old on purpose, so that an old Node gets as far as being told so.
"use strict";

const fs = require("fs");
const path = require("path");
const url = require("url");
const vm = require("vm");

const OLDEST_NODE = { major: 20, minor: 19 };
const PACK = path.join(__dirname, "cli.pack");
const LONGEST_HEAD = 64 * 1024;

function isNodeTooOld() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  return major < OLDEST_NODE.major || (major === OLDEST_NODE.major && minor < OLDEST_NODE.minor);
}

function load() {
  // It stays open, so that a command which outlasts an upgrade goes on with the release that it began with.
  const file = fs.openSync(PACK, "r");
  const read = (start, length) => {
    const bytes = Buffer.allocUnsafeSlow(length);
    return bytes.subarray(0, fs.readSync(file, bytes, 0, length, start));
  };
  const [stamp, index] = read(0, LONGEST_HEAD).toString("latin1").split("\n", 2);
  const { node, chunks } = JSON.parse(index);
  const isOurNode = node === `${process.version} ${process.arch}`;
  const packUrl = url.pathToFileURL(PACK).href;
  const loaded = new Map();
  let usedCache = isOurNode;

  function run(name) {
    const [offset, sourceLength, compiledLength] = chunks[name];
    const bytes = read(stamp.length + index.length + 2 + offset, sourceLength + compiledLength);
    const script = new vm.Script(bytes.toString("latin1", 0, sourceLength), {
      filename: path.join(PACK, name),
      cachedData: isOurNode ? bytes.subarray(sourceLength) : undefined,
    });
    if (script.cachedDataRejected) usedCache = false;
    const chunk = { exports: {} };
    script.runInThisContext()(chunk, requireChunk, PACK, __dirname, packUrl);
    return chunk.exports;
  }

  function requireChunk(name) {
    if (!Object.hasOwn(chunks, name)) return require(name);
    if (!loaded.has(name)) loaded.set(name, run(name));
    return loaded.get(name);
  }

  return { main: requireChunk("./main.js").main, usedCache, loaded };
}

if (require.main !== module) {
  module.exports = { load };
} else if (isNodeTooOld()) {
  console.error(
    `systole needs Node ${OLDEST_NODE.major}.${OLDEST_NODE.minor} or later, and this is ${process.version}.`,
  );
  process.exitCode = 1;
} else {
  // Should the event loop run dry before main has answered, that must not pass for success.
  process.exitCode = 1;
  load()
    .main(process.argv.slice(2))
    .then((exitCode) => (process.exitCode = exitCode));
}
