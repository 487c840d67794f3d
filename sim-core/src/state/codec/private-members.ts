// Only a class's source tells whether its instances have `#private` members. This runs in every game that records,
// where a full parser is too large and a content policy may forbid `new Function`, so here is a parser for just this
// question. The engine has accepted the source already, so it need not find errors. It reads tokens, descends into
// brackets, and keeps track of what the grammar expects next, because that decides whether a `/` starts a regular
// expression and whether a `{` starts an object.

/** What the grammar allows next. */
type Expected = "statement" | "operand" | "operator";
type GroupKind = "block" | "expression" | "class";

/** What a class's body holds, not counting what belongs to the classes within it. */
interface ClassScope {
  /** For each private name that it declares, whether that is static. */
  declared: Map<string, boolean>;
  used: string[];
  callsHelper: boolean;
}

/** A function or class whose body has not begun, with what is expected after that body. */
interface Head {
  isClass: boolean;
  after: Expected;
}

/** Compilers that lower private members leave calls to helpers whose names start like this. */
const HELPERS = ["__privateAdd", "__classPrivateField", "_classPrivate", "_class_private_"];
const KEYWORDS_BEFORE_OPERAND =
  "await case const delete extends in instanceof let new return throw typeof var void yield";
const PUNCTUATORS = "{}()[];,<>+-*/%&|^!~?:=.'\"`@";
const LONG_PUNCTUATORS = ["...", "=>", "++", "--", "??"];
const LINE_BREAKS = "\n\r\u2028\u2029";
/** Stands for a literal, and for a word that is a property's name and so no keyword. */
const VALUE = "0";

const isAmong = (word: string, words: string): boolean => ` ${words} `.includes(` ${word} `);
const isDigit = (character = ""): boolean => character >= "0" && character <= "9";
const isWordPart = (character = ""): boolean => character.trim() !== "" && !PUNCTUATORS.includes(character);
const isHelper = (word: string): boolean => HELPERS.some((name) => word.startsWith(name));
const createScope = (): ClassScope => ({ declared: new Map(), used: [], callsHelper: false });

/** Whether the class or constructor function with this source gives its instances private members, and uses them. */
export function hasPrivateMembers(source: string): boolean {
  if (!["#", ...HELPERS].some((text) => source.includes(text))) return false;
  const tokens = new Tokenizer(source);
  const top = new Group(tokens, "block", createScope()).parse();
  const { declared, used, callsHelper } = top.lastClass ?? top.scope;
  // An escape gives one name two spellings, so with one in sight any use may be of any member.
  const hasEscapes = [...declared.keys(), ...used].some((name) => name.includes("\\"));
  return (
    callsHelper || [...declared].some(([name, isStatic]) => !isStatic && (hasEscapes || used.includes(name)))
  );
}

class Tokenizer {
  private readonly source: string;
  private offset = 0;

  constructor(source: string) {
    this.source = source;
  }

  /** Skips comments too, and returns whether it passed a line break. */
  skipSpace(): boolean {
    const { source, offset: start } = this;
    const skipUntil = (isEnd: () => boolean): void => {
      while (this.offset < source.length && !isEnd()) this.offset++;
    };
    for (;;) {
      if (this.skip("/*")) {
        skipUntil(() => source.startsWith("*/", this.offset));
        this.skip("*/");
      } else if (this.skip("//")) skipUntil(() => LINE_BREAKS.includes(source[this.offset]));
      else if (source[this.offset]?.trim() === "") this.offset++;
      else return [...source.slice(start, this.offset)].some((character) => LINE_BREAKS.includes(character));
    }
  }

  /** Empty at the end. `scope` gets what a template's substitutions hold. */
  read(expected: Expected, scope: ClassScope): string {
    const { source, offset: start } = this;
    const long = LONG_PUNCTUATORS.find((text) => this.skip(text));
    if (long) return long;
    // `?.` acts as a dot, except in `a?.5:1`.
    if (!isDigit(source[start + 2]) && this.skip("?.")) return ".";
    const first = source[this.offset++] ?? "";
    if (isAmong(first, "\" ' `") || (first === "/" && expected !== "operator")) {
      this.skipLiteral(first, scope);
      return VALUE;
    }
    const isNumber = isDigit(first) || (first === "." && isDigit(source[this.offset]));
    if (!isNumber && !isWordPart(first)) return first;
    const continues = (next: string): boolean => (next === "." ? isNumber : next !== "#" && isWordPart(next));
    while (continues(source[this.offset])) this.offset++;
    return isNumber ? VALUE : source.slice(start, this.offset);
  }

  private skipLiteral(quote: string, scope: ClassScope): void {
    for (let isInBrackets = false; this.offset < this.source.length;) {
      const character = this.source[this.offset++];
      if (character === "\\") this.offset++;
      else if (character === quote && !isInBrackets) return;
      else if (quote === "/" && "[]".includes(character)) isInBrackets = character === "[";
      else if (quote === "`" && character === "$" && this.skip("{"))
        new Group(this, "expression", scope).parse();
    }
  }

  private skip(text: string): boolean {
    const isThere = this.source.startsWith(text, this.offset);
    if (isThere) this.offset += text.length;
    return isThere;
  }
}

/** What stands between two brackets. Each `after…` method takes one token and gives what is expected next. */
class Group {
  readonly scope: ClassScope;
  /** The last class that stands directly in the group. */
  lastClass: ClassScope | undefined;
  private readonly tokens: Tokenizer;
  private readonly kind: GroupKind;
  private readonly atStart: Expected;
  private readonly heads: Head[] = [];
  private expected: Expected;
  private expectedAtPrevious: Expected | undefined;
  private firstToken: string | undefined;
  private previous = "";
  private isAfterBreak = false;
  private openConditionals = 0;
  private isStatic = false;
  private isInDeclaration = false;

  constructor(tokens: Tokenizer, kind: GroupKind, scope: ClassScope) {
    this.tokens = tokens;
    this.kind = kind;
    this.scope = scope;
    this.expected = this.atStart = kind === "expression" ? "operand" : "statement";
  }

  parse(): this {
    for (;;) {
      this.isAfterBreak = this.tokens.skipSpace();
      let token = this.tokens.read(this.expected, this.scope);
      this.firstToken ??= token;
      if (")]}".includes(token)) return this;
      const { previous } = this;
      const isWord = isWordPart(token[0]);
      if (previous === "." && isWord && token[0] !== "#" && !isHelper(token)) token = VALUE;
      if (previous === "for" && token === "await") continue;
      if (this.isAfterBreak && isAmong(previous, "return yield")) this.expected = this.atStart;
      // In `{ class: 1 }` and `{ class() {} }` the word was a name.
      if (previous === "class" && ":(".includes(token)) this.heads.pop();

      const next =
        token[0] === "#"
          ? this.afterPrivateName(token)
          : isWord
            ? this.afterWord(token)
            : this.afterPunctuator(token);
      const startsStatement =
        isWord && this.isAfterBreak && this.expected !== "operand" && !isAmong(token, "in instanceof");
      if (token === ";" || startsStatement) this.isInDeclaration = false;
      this.isInDeclaration ||= isAmong(token, "let var");
      this.isStatic =
        token === "static" ? !this.isStatic : this.isStatic && isAmong(token, "* get set async");
      [this.previous, this.expectedAtPrevious, this.expected] = [token, this.expected, next];
    }
  }

  private get isAtMemberName(): boolean {
    return this.kind === "class" && this.expected !== "operand" && this.heads.length === 0;
  }

  private afterPrivateName(name: string): Expected {
    const { previous } = this;
    // `static async` at the end of a line is a field named "async".
    const isStatic = this.isStatic && !(previous === "async" && this.isAfterBreak);
    if (this.isAtMemberName || previous === "*") this.scope.declared.set(name, isStatic);
    else this.scope.used.push(name);
    return "operator";
  }

  private afterWord(word: string): Expected {
    const { expected, previous } = this;
    const isOperator = expected === "operator" && isAmong(word, "in instanceof");
    const isAsyncFunction =
      word === "function" && this.expectedAtPrevious === "operand" && previous === "async";
    if (this.isAtMemberName && !isOperator && !isAsyncFunction) return "operator";
    if (word === "function" || word === "class") {
      const isExpression = (previous === "async" ? this.expectedAtPrevious : expected) === "operand";
      this.heads.push({ isClass: word === "class", after: isExpression ? "operator" : "statement" });
      return "operator";
    }
    const isForOf = word === "of" && this.kind === "expression" && expected !== "operand";
    if (isForOf || isAmong(word, KEYWORDS_BEFORE_OPERAND)) return "operand";
    // Nothing can divide a label or a name that is being declared.
    const isLabelOrBinding =
      isAmong(previous, "break continue let var") || (this.isInDeclaration && previous === ",");
    return isLabelOrBinding || isAmong(word, "break continue debugger do else") ? "statement" : "operator";
  }

  private afterPunctuator(token: string): Expected {
    const { previous } = this;
    if (token === "{") return this.afterBraces();
    if (token === "(" || token === "[") {
      const { firstToken } = new Group(this.tokens, "expression", this.scope).parse();
      this.scope.callsHelper ||= firstToken === "this" && isHelper(previous);
      return isAmong(previous, "if for while with") ? "statement" : "operator";
    }
    if (token === "++" || token === "--")
      return this.expected === "operator" && !this.isAfterBreak ? "operator" : "operand";
    // Any other colon ends a label, a `case` or an object's key.
    if (token === ";" || (token === ":" && this.openConditionals === 0)) return this.atStart;
    if (token === "?" || token === ":") this.openConditionals += token === "?" ? 1 : -1;
    return "operand";
  }

  private afterBraces(): Expected {
    const { tokens, scope } = this;
    const isObject = this.expected === "operand" && this.previous !== "=>";
    const head = this.expected === "operand" ? undefined : this.heads.pop();
    if (head?.isClass) {
      const { declared, used } = (this.lastClass = new Group(tokens, "class", createScope()).parse().scope);
      for (const name of used) if (!declared.has(name)) scope.used.push(name);
    } else new Group(tokens, isObject ? "expression" : "block", scope).parse();
    return isObject ? "operator" : (head?.after ?? "statement");
  }
}
