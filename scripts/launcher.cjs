#!/usr/bin/env node
// The `systole` command. It runs cli.cjs with the code that V8 compiled at build time, which halves the start-up.
// The syntax here is old on purpose, so that an old Node gets as far as being told so.
"use strict";

const fs = require("fs");
const path = require("path");
const vm = require("vm");

const OLDEST_NODE = { major: 20, minor: 19 };
const BUNDLE = path.join(__dirname, "cli.cjs");
const CACHE = path.join(__dirname, "cli.cache");

function isNodeTooOld() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  return major < OLDEST_NODE.major || (major === OLDEST_NODE.major && minor < OLDEST_NODE.minor);
}

/** V8 takes a cache for any source of the same length, so ours is labelled with the bundle's hash and with this Node. */
function cacheLabel(source) {
  return Buffer.from(`${source.slice(0, source.indexOf("\n"))} ${process.version} ${process.arch}\n`);
}

function readCache(label) {
  if (!fs.existsSync(CACHE)) return undefined;
  const cache = fs.readFileSync(CACHE);
  return label.equals(cache.subarray(0, label.length)) ? cache.subarray(label.length) : undefined;
}

function load() {
  const source = fs.readFileSync(BUNDLE, "utf8");
  const label = cacheLabel(source);
  const script = new vm.Script(`(function (module, exports, require, __filename, __dirname) {${source}\n})`, {
    filename: BUNDLE,
    cachedData: readCache(label),
  });
  const bundle = { exports: {} };
  script.runInThisContext()(bundle, bundle.exports, require, BUNDLE, __dirname);
  return {
    main: bundle.exports.main,
    usedCache: script.cachedDataRejected === false,
    /** Holds every function that has run so far. */
    createCache: () => Buffer.concat([label, script.createCachedData()]),
  };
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
