import { type Token, Tokenizer } from 'parse5'

// Each runs up to the next character that its states treat specially. The input stream rewrites a carriage return.
const TEXT = /[^<&\0\r]*/y
const SPACE = /[ \t\n]*/y
const CODE = /[^<\0\r]*/y
const VALUE = /[^&"\0\r]*/y
const COMMENT = /[^<\0\r-]*/y
const NAME = /[a-z\d-]*/y

const isLetter = (code: number): boolean => code >= 0x61 && code <= 0x7a
/** White space, `"`, `&`, `-` and `<` begin no word. */
const beginsWord = (code: number): boolean => code > 0x22 && code !== 0x26 && code !== 0x2d && code !== 0x3c

/**
 * parse5 steps through its input a character at a time, and makes a token of each word and each space. Once a word has
 * begun, the tree comes out the same if the whole run of text is one token, which takes far less time.
 */
export class RunTokenizer extends Tokenizer {
  protected override _stateData(code: number): void {
    super._stateData(code)
    if (beginsWord(code)) this.#extendRun(TEXT)
    else if (code === 0x20) this.#extendRun(SPACE)
  }

  protected override _stateRawtext(code: number): void {
    super._stateRawtext(code)
    if (beginsWord(code)) this.#extendRun(CODE)
  }

  protected override _stateScriptData(code: number): void {
    super._stateScriptData(code)
    if (beginsWord(code)) this.#extendRun(CODE)
  }

  protected override _stateAttributeValueDoubleQuoted(code: number): void {
    super._stateAttributeValueDoubleQuoted(code)
    if (beginsWord(code)) this.#extendRun(VALUE)
  }

  protected override _stateComment(code: number): void {
    super._stateComment(code)
    if (beginsWord(code)) this.#extendRun(COMMENT)
  }

  protected override _stateTagName(code: number): void {
    if (isLetter(code)) (this.currentToken as Token.TagToken).tagName += this.#takeName()
    else super._stateTagName(code)
  }

  protected override _stateAttributeName(code: number): void {
    if (isLetter(code)) this.currentAttr.name += this.#takeName()
    else super._stateAttributeName(code)
  }

  /** Moves to the last character that `run` matches after the current one. */
  #skip(run: RegExp): void {
    const { preprocessor } = this
    run.lastIndex = preprocessor.pos + 1
    run.test(preprocessor.html)
    preprocessor.pos = run.lastIndex - 1
  }

  #extendRun(run: RegExp): void {
    this.#skip(run)
    this.runEnd = this.preprocessor.pos + 1
  }

  #takeName(): string {
    const { html, pos } = this.preprocessor
    this.#skip(NAME)
    return html.slice(pos, this.preprocessor.pos + 1)
  }
}
