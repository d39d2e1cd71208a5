import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import { builtinModules } from "node:module";
import tseslint from "typescript-eslint";

/** Folders that decide. They have no clock, disk, socket or child process, so a test can replay any history. */
const PURE = {
  cib: [],
  formats: ["cib"],
  scheduler: ["cib"],
  cluster: ["cib"],
  controller: ["cib", "scheduler", "cluster"],
  executor: ["cib", "cluster"],
  node: ["cib", "scheduler", "cluster", "controller", "executor"],
};

/** What each folder of src/ may import from the others: a whole folder, or one file of it. All but the pure have `system`. */
const MAY_IMPORT = {
  ...PURE,
  system: ["runtime/package-root.ts"],
  runtime: ["cib"],
  store: ["cib", "cluster"],
  servers: ["store", "cluster/ledger.ts", "runtime/host.ts", "runtime/package-root.ts"],
  daemon: [...Object.keys(PURE), "runtime", "store", "servers"],
  client: ["cib", "formats", "scheduler", "cluster", "store", "runtime", "controller/inventory/upkeep.ts"],
  forming: ["cib", "cluster", "client", "daemon", "runtime", "servers", "store"],
  compat: ["client", "cib", "cluster", "formats"],
  library: ["client", "cib", "cluster", "formats"],
  web: ["client", "cib", "cluster", "formats", "runtime/package-root.ts"],
  dashboard: ["web/schemas.ts", "cib", "cluster", "client/goals.ts"],
  cli: ["client", "compat", "daemon", "forming", "local", "web", "cib", "formats", "cluster"],
  local: [
    "client",
    "cluster",
    "servers",
    "daemon/founding.ts",
    "daemon/ballot-file.ts",
    "daemon/errors.ts",
    "daemon/journal.ts",
    "cib/definition.ts",
    "cib/resources.ts",
    "store/address.ts",
    "store/relay-link.ts",
    "runtime/host.ts",
    "runtime/runner.ts",
    "runtime/package-root.ts",
  ],
};

/** Packages that one folder keeps to itself. */
const PACKAGE_OWNERS = { ioredis: "store", winston: "daemon", "node-cron": "daemon", hono: "web", preact: "dashboard" };

function forbiddenImports(folder) {
  const imports = [folder, ...MAY_IMPORT[folder], ...(folder in PURE ? [] : ["system"])];
  const allowed = imports.map((path) => (path.endsWith(".ts") ? path : `${path}/`));
  const otherFolders = {
    regex: `^(\\.\\./)+(?!${allowed.join("|")})(${Object.keys(MAY_IMPORT).join("|")})/`,
    message: `src/${folder} may import ${MAY_IMPORT[folder].join(", ") || "no other folder"}.`,
  };
  const packages = Object.entries(PACKAGE_OWNERS)
    .filter(([, owner]) => owner !== folder)
    .map(([name, owner]) => ({ regex: `^${name}($|/)`, message: `Only src/${owner} imports ${name}.` }));
  const builtins = {
    regex: `^(node:(?!assert($|/))|(${builtinModules.join("|")})$)`,
    message: `src/${folder} is pure: of Node's modules it may use node:assert alone.`,
  };
  return [otherFolders, ...packages, ...(folder in PURE ? [builtins] : [])];
}

function folderRules(folder) {
  const patterns = forbiddenImports(folder);
  // no-restricted-imports does not see import().
  const dynamicImports = patterns.map(({ regex, message }) => ({
    selector: `ImportExpression[source.value=/${regex.replaceAll("/", "\\x2F")}/]`,
    message,
  }));
  const rules = {
    "no-restricted-imports": ["error", { patterns }],
    "no-restricted-syntax": ["error", ...dynamicImports],
  };
  if (!(folder in PURE)) return rules;

  const message = `src/${folder} is pure: time, chance and the outside world come in as arguments.`;
  const globals =
    "process performance crypto console fetch setTimeout setInterval setImmediate queueMicrotask globalThis";
  const clockReads = ["NewExpression[callee.name='Date'][arguments.length=0]", "CallExpression[callee.name='Date']"];
  return {
    ...rules,
    "no-restricted-globals": ["error", ...globals.split(" ").map((name) => ({ name, message }))],
    "no-restricted-properties": [
      "error",
      { object: "Date", property: "now", message },
      { object: "Math", property: "random", message },
    ],
    "no-restricted-syntax": ["error", ...dynamicImports, ...clockReads.map((selector) => ({ selector, message }))],
  };
}

const NODE_GLOBALS = ["Buffer", "URL", "console", "performance", "process", "__dirname"];

export default defineConfig(
  globalIgnores(["dist/", ".cache/"]),
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    languageOptions: { globals: Object.fromEntries(NODE_GLOBALS.map((name) => [name, "readonly"])) },
    rules: { eqeqeq: "error" },
  },
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
      "@typescript-eslint/restrict-template-expressions": [
        "error",
        { allowNumber: true, allowAny: false, allowBoolean: false, allowNullish: false, allowRegExp: false },
      ],
    },
  },
  Object.keys(MAY_IMPORT).map((folder) => ({ files: [`src/${folder}/**/*.{ts,tsx}`], rules: folderRules(folder) })),
  {
    files: ["test/**/*.ts", "scripts/**/*.ts"],
    extends: [tseslint.configs.recommended],
    rules: {
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
      // Chai asserts through properties, as in `expect(list).to.be.empty`.
      "@typescript-eslint/no-unused-expressions": "off",
    },
  },
);
