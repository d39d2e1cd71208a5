// `systole completion`. The scripts know no command: at each tab they ask the program, which they call by its name.
import type { Command } from "commander";
import { addCommand, chooseWord } from "./command.ts";
import { Context } from "./context.ts";
import { createProgram } from "./program.ts";

const SCRIPTS = {
  bash: `_systole() {
  local line=\${COMP_LINE:0:COMP_POINT} word
  # Bash replaces only what follows the last colon or equals sign.
  local begun=\${line##*[[:space:]]}
  local kept=\${begun%"\${begun##*[:=]}"}
  COMPREPLY=()
  while IFS= read -r word; do
    COMPREPLY+=("\${word#"$kept"}")
  done < <(systole completion bash --line "$line" 2>/dev/null)
}
complete -o default -F _systole systole crm
`,
  zsh: `#compdef systole crm
_systole() {
  local -a found
  found=(\${(f)"$(systole completion zsh --line "\${(j: :)words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _systole ]]; then _systole "$@"; else compdef _systole systole crm; fi
`,
};

export function registerCompletion(program: Command): void {
  addCommand<{ line?: string }>(program, {
    usage: "completion <bash|zsh>",
    summary: "Print the script that completes commands, flags, ids and nodes, for systole and crm",
    options: { "--line <text>": "print what could end this command line, as the script asks at each tab" },
    examples: ["source <(systole completion bash)", 'systole completion zsh > "$fpath[1]/_systole"'],
    async run({ options, output }, [shell = ""]) {
      const script = SCRIPTS[chooseWord(shell, ["bash", "zsh"])];
      if (options.line === undefined) {
        output.document(script);
        return;
      }
      const [name = "", ...words] = options.line.trimStart().split(/\s+/);
      const dir = /\s--dir[=\s]+["']?([^\s"']+)["']?\s/.exec(options.line)?.[1] ?? options.dir;
      const context = new Context({ dir, ...(/(^|\/)crm$/.test(name) && { crm: { settles: false } }) });
      const { candidatesFor } = await import("./shell/candidates.ts");
      const candidates = await candidatesFor(context, createProgram(), [], words);
      output.result(candidates, candidates);
    },
  });
}
