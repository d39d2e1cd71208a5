import { lex, type Sentence } from "../../formats/crm/lexer.ts";
import { normalize, type Source } from "../../formats/source.ts";

/** The lexer reads these two statements in a way of their own, if their keyword comes first. */
const LEVEL_BEFORE_VERBATIM = /^[ \t]*conf(?:ig(?:ure)?)?(?=[ \t]+(?:xml|location)[ \t])/;

/** The commands of a script, split as crm text is. */
export function* sentencesOf(given: Source): Generator<Sentence> {
  const { name, text } = normalize(given);
  const lines = text.split("\n");
  const bare = lines.map((line) => line.replace(LEVEL_BEFORE_VERBATIM, (level) => " ".repeat(level.length)));
  for (const sentence of lex({ name, text: bare.join("\n") })) {
    const [first] = sentence.words;
    const index = (first?.at.line ?? 0) - 1;
    yield first && lines[index] !== bare[index]
      ? { ...sentence, words: [{ ...first, text: "configure" }, ...sentence.words] }
      : sentence;
  }
}
