// The package's own declarations would bring a browser's globals, such as `name` and `status`, into every file.
declare module "fontoxpath/dist/fontoxpath.esm.js" {
  export function evaluateXPathToNodes<Node>(expression: string, context: Node): Node[];
}
