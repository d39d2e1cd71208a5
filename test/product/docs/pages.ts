// The README and the pages of docs/, as the tests see them: blocks, inline code, links and anchors.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parsers } from "prettier/plugins/markdown";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

export interface Passage {
  /** Such as `docs/local.md:12`. */
  at: string;
  text: string;
}

export interface Block extends Passage {
  language: string;
  /** The reason in a `<!-- not run: REASON -->` just before it. */
  notRun?: string;
  /** The name in a "Save this as `NAME`" in the paragraph before it. */
  file?: string;
}

export interface Page {
  path: string;
  blocks: Block[];
  spans: Passage[];
  links: Passage[];
  anchors: string[];
}

export function readPages(): Page[] {
  const names = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
  const paths = ["README.md", ...names.map((name) => `docs/${name}`)];
  return paths.map((path) => parsePage(path, readFileSync(join(ROOT, path), "utf8")));
}

export function parsePage(path: string, markdown: string): Page {
  const page: Page = { path, blocks: [], spans: [], links: [], anchors: [] };
  const sourceOf = (node) => (node ? markdown.slice(node.position.start.offset, node.position.end.offset) : "");
  const visit = (node, index = 0, siblings = []) => {
    const at = `${path}:${node.position.start.line}`;
    if (node.type === "code") {
      const before = sourceOf(siblings[index - 1]).replace(/\s+/g, " ");
      const notRun = /^<!-- not run: (.+) -->$/.exec(before)?.[1];
      const file = /\bsave (?:this|it) as `([\w.-]+)`/i.exec(before)?.[1];
      page.blocks.push({ at, text: node.value, language: node.lang ?? "", notRun, file });
    }
    if (node.type === "inlineCode")
      page.spans.push({ at, text: node.value.replaceAll("\\|", "|").replace(/\s+/g, " ") });
    if (["link", "image", "definition"].includes(node.type)) page.links.push({ at, text: node.url });
    if (node.type === "heading") page.anchors.push(anchorOf(textOf(node), page.anchors));
    node.children?.forEach(visit);
  };
  visit(parsers.markdown.parse(markdown, { originalText: markdown } as never));
  return page;
}

function textOf(node): string {
  return node.value ?? node.children?.map(textOf).join("") ?? "";
}

/** As GitHub makes them. */
function anchorOf(heading: string, taken: string[]): string {
  const plain = heading
    .toLowerCase()
    .replace(/[^\p{L}\d _-]/gu, "")
    .replaceAll(" ", "-");
  let anchor = plain;
  for (let count = 1; taken.includes(anchor); count++) anchor = `${plain}-${count}`;
  return anchor;
}
